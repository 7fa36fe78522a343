// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

/** What the JVM does not report finely enough about its own process. */
final class ProcessProbe {
    static {
        System.loadLibrary("process-probe");
    }

    private ProcessProbe() {}

    /** Bytes that malloc has handed out and not got back. */
    static native long heapBytes();

    /** The same once it stops falling, for cleaners run some time after a collection. */
    static long heapBytesAfterCollection() throws InterruptedException {
        long least = Long.MAX_VALUE;
        for (int steady = 0; steady < 3; ) {
            System.gc();
            Thread.sleep(50);
            long now = heapBytes();
            steady = now < least ? 0 : steady + 1;
            least = Math.min(least, now);
        }
        return least;
    }
}
