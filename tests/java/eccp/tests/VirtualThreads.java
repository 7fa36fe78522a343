// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECDSA;
import static eccp.tests.Jca.MESSAGE;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.security.KeyPair;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Signs on 200 virtual threads, and prints how many were inside the provider at once. */
final class VirtualThreads {
    private VirtualThreads() {}

    public static void main(String[] arguments) throws Exception {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger peak = new AtomicInteger();
        List<Callable<Void>> tasks = new ArrayList<>();
        for (int i = 0; i < Parallel.THREADS; i++) {
            KeyPair pair = Jca.generate(Jca.SUN_EC, "secp256r1");
            tasks.add(
                    () -> {
                        Thread.currentThread().interrupt();
                        peak.accumulateAndGet(inside.incrementAndGet(), Math::max);
                        byte[] signature = Jca.sign(Jca.ECCP, ECDSA, pair.getPrivate(), MESSAGE);
                        inside.decrementAndGet();
                        assertTrue(Thread.interrupted());
                        assertTrue(
                                Jca.verify(
                                        Jca.SUN_EC, ECDSA, pair.getPublic(), MESSAGE, signature));
                        return null;
                    });
        }
        // By reflection, because the tests are compiled for JDK 17.
        Object pool = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Parallel.run((ExecutorService) pool, tasks);
        System.out.println(peak);
    }
}
