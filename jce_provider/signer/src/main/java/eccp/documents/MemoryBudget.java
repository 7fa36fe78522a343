// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import java.util.concurrent.Semaphore;

/**
 * Divides the heap among the documents in work. A job declares memory before it uses it.
 *
 * <p>Jobs that waited for more while holding some could deadlock. So a job that cannot have more at
 * once gives all back, waits for a larger share, and starts again.
 */
public final class MemoryBudget {
    private static final long MIB = 1 << 20;

    /** For the libraries' own tables. A fifth of the heap besides is left to the collector. */
    private static final long RESERVED_MIB = 24;

    private final int totalMib =
            (int) Math.max(1, Runtime.getRuntime().maxMemory() / MIB * 4 / 5 - RESERVED_MIB);
    private final Semaphore freeMib = new Semaphore(totalMib, true);

    /** It must leave no trace before its last call of {@link Share#add}. */
    public interface Job<T> {
        T run(Share memory) throws Exception;
    }

    public final class Share {
        private int heldMib;
        private long declared = MIB / 2;

        private Share(int mib) throws InterruptedException {
            freeMib.acquire(mib);
            heldMib = mib;
        }

        public void add(long bytes) {
            declared += bytes;
            hold(declared);
        }

        /** Before a step that costs too much to repeat: holds a multiple of what is declared. */
        public void reserveTimes(int factor) {
            hold(factor * declared);
        }

        private void hold(long bytes) {
            long neededMib = (bytes + MIB - 1) / MIB;
            if (neededMib <= heldMib) {
                return;
            }
            if (neededMib > totalMib || !freeMib.tryAcquire((int) neededMib - heldMib)) {
                throw new Shortage(neededMib);
            }
            heldMib = (int) neededMib;
        }
    }

    /** Unchecked, to pass through the parsers that call {@link Share#add}. */
    private static final class Shortage extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final long neededMib;

        Shortage(long neededMib) {
            this.neededMib = neededMib;
        }
    }

    public <T> T run(Job<T> job) throws Exception {
        int mib = 1;
        while (true) {
            Share share = new Share(mib);
            try {
                return job.run(share);
            } catch (RuntimeException failure) {
                var shortage = Refusal.cause(failure, Shortage.class).orElseThrow(() -> failure);
                if (shortage.neededMib > totalMib) {
                    throw new Refusal(
                            "it needs more than the "
                                    + totalMib
                                    + " MiB of memory that there is for documents;"
                                    + " raise -Xmx in JAVA_TOOL_OPTIONS");
                }
                // At least doubled, so that all restarts together cost no more than the job.
                mib = (int) Math.min(totalMib, Math.max(shortage.neededMib, 2L * share.heldMib));
            } finally {
                freeMib.release(share.heldMib);
            }
        }
    }
}
