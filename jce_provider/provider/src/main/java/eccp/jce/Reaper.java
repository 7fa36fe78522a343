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
    private static final int SHARDS = Runtime.getRuntime().availableProcessors();
    private static final Map<Integer, Reaper> BY_SHARD = new ConcurrentHashMap<>();

    private final long queue = LibEccp.newQueue();
    private final Map<Long, CompletableFuture<Void>> waiting = new ConcurrentHashMap<>();

    /** Submits a prepared request, parks until it has been reaped, and returns its status. */
    static int run(long request) {
        int shard = Math.floorMod(System.identityHashCode(Thread.currentThread()), SHARDS);
        BY_SHARD.computeIfAbsent(shard, Reaper::start).submit(request).join();
        return LibEccp.status(request);
    }

    private static Reaper start(int shard) {
        Reaper reaper = new Reaper();
        Thread thread = new Thread(null, reaper::reapForever, "eccp-reaper-" + shard, 0, false);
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
