// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.ProviderException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Sleeps in libeccp on behalf of virtual threads, which would pin their carriers there. There is up
 * to one for each processor, because software fallback runs in the thread that reaps.
 */
final class Reaper {
    private static final int LANES = Runtime.getRuntime().availableProcessors();
    private static final Map<Integer, Reaper> BY_LANE = new ConcurrentHashMap<>();

    private final long queue = LibEccp.newQueue();
    private final Map<Long, CompletableFuture<Void>> waiting = new ConcurrentHashMap<>();

    /** Submits a prepared request, and parks until it has been reaped. */
    static void await(long request) {
        int lane = Math.floorMod(System.identityHashCode(Thread.currentThread()), LANES);
        BY_LANE.computeIfAbsent(lane, Reaper::start).submit(request).join();
    }

    private static Reaper start(int lane) {
        Reaper reaper = new Reaper();
        Thread thread = new Thread(null, reaper::reapForever, "eccp-reaper-" + lane, 0, false);
        thread.setContextClassLoader(null);
        thread.setDaemon(true);
        thread.start();
        return reaper;
    }

    private CompletableFuture<Void> submit(long request) {
        CompletableFuture<Void> reaped = new CompletableFuture<>();
        waiting.put(request, reaped);
        int status = LibEccp.submit(queue, request);
        if (status != LibEccp.OK) {
            waiting.remove(request);
            throw new ProviderException("eccp: " + NativeLibrary.text(LibEccp.explain(status)));
        }
        return reaped;
    }

    private void reapForever() {
        long[] requests = new long[LibEccp.REAP_BATCH];
        while (true) {
            int count = LibEccp.reap(queue, requests);
            for (int i = 0; i < count; i++) {
                waiting.remove(requests[i]).complete(null);
            }
        }
    }
}
