// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECDSA;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;

import eccp.jce.EccpProvider;
import eccp.jce.Operation;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The CPU time that the whole JVM spends on one P-256 operation: user and kernel time of every
 * thread, libeccp's and the collector's too. The card's process is left out, and so are the JIT
 * compilers, whose work a long-running service pays once.
 */
final class HostCpuBenchmark {
    private static final int OPERATIONS = 1000;
    private static final int WARM_UP_ROUNDS = 3;
    private static final int ROUNDS = 3;
    private static final int GOAL = 20;
    private static final ExecutorService POOL = Parallel.newPool();

    private interface Step {
        void run(int index) throws Exception;
    }

    /** Microseconds for an operation, over the rounds. */
    private record Cost(double median, double least, double most) {
        @Override
        public String toString() {
            return "%.1f (%.1f to %.1f)".formatted(median, least, most);
        }
    }

    private record Costs(Cost sign, Cost verify) {}

    private HostCpuBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        System.out.printf(
                "Host CPU microseconds for %s on P-256, JDK %s:%n"
                        + "the median and range of %d rounds of %d, after %d to warm up.%n",
                ECDSA, Runtime.version(), ROUNDS, OPERATIONS, WARM_UP_ROUNDS);
        System.out.printf("%-6s %-28s %s%n", "", "sign", "verify");
        KeyPair pair = Jca.generate(Jca.SUN_EC, "secp256r1");
        // Software is at its best with a thread for each processor; the card needs many.
        int processors = Runtime.getRuntime().availableProcessors();
        Costs jdk = measure("SunEC", Jca.SUN_EC, pair, processors);
        measure("ACCP", AmazonCorrettoCryptoProvider.INSTANCE, pair, processors);

        var before = EccpProvider.health().cards().get(0).completed();
        Costs card = measure("ECCP", Jca.ECCP, pair, Parallel.THREADS);
        var after = EccpProvider.health().cards().get(0).completed();
        for (Operation operation : List.of(Operation.SIGN, Operation.VERIFY)) {
            assertEquals(
                    (WARM_UP_ROUNDS + ROUNDS) * OPERATIONS,
                    after.get(operation) - before.get(operation));
        }
        System.out.printf(
                "ECCP takes 1/%.1f of SunEC's time to sign and 1/%.1f to verify. The goal is 1/%d.%n",
                jdk.sign.median / card.sign.median, jdk.verify.median / card.verify.median, GOAL);
    }

    private static Costs measure(String name, Provider provider, KeyPair pair, int threads)
            throws Exception {
        // ACCP is only quick with keys of its own.
        KeyFactory keys =
                KeyFactory.getInstance("EC", provider == Jca.ECCP ? Jca.SUN_EC : provider);
        PrivateKey secret = (PrivateKey) keys.translateKey(pair.getPrivate());
        PublicKey known = (PublicKey) keys.translateKey(pair.getPublic());
        byte[][] signatures = new byte[OPERATIONS][];
        Costs costs =
                new Costs(
                        measure(
                                threads,
                                i -> signatures[i] = Jca.sign(provider, ECDSA, secret, message(i))),
                        measure(
                                threads,
                                i ->
                                        assertTrue(
                                                Jca.verify(
                                                        provider,
                                                        ECDSA,
                                                        known,
                                                        message(i),
                                                        signatures[i]))));
        System.out.printf("%-6s %-28s %s%n", name, costs.sign, costs.verify);
        return costs;
    }

    private static Cost measure(int threads, Step step) throws Exception {
        double[] rounds = new double[WARM_UP_ROUNDS + ROUNDS];
        for (int round = 0; round < rounds.length; round++) {
            AtomicInteger next = new AtomicInteger();
            Callable<Void> worker =
                    () -> {
                        for (int i = next.getAndIncrement();
                                i < OPERATIONS;
                                i = next.getAndIncrement()) {
                            step.run(i);
                        }
                        return null;
                    };
            long start = cpuNanoseconds();
            Parallel.run(POOL, Collections.nCopies(threads, worker));
            rounds[round] = (cpuNanoseconds() - start) / 1e3 / OPERATIONS;
        }
        double[] timed = Arrays.stream(rounds).skip(WARM_UP_ROUNDS).sorted().toArray();
        return new Cost(timed[ROUNDS / 2], timed[0], timed[ROUNDS - 1]);
    }

    /**
     * From the scheduler's accounts, without the compilers and this thread, which only measures.
     */
    private static long cpuNanoseconds() throws IOException {
        Path self = Path.of("/proc/thread-self").toRealPath();
        long total = 0;
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(self.getParent())) {
            for (Path thread : threads) {
                if (!thread.equals(self)
                        && !Files.readString(thread.resolve("comm")).contains("Compiler")) {
                    total +=
                            Long.parseLong(
                                    Files.readString(thread.resolve("schedstat")).split(" ")[0]);
                }
            }
        }
        return total;
    }

    private static byte[] message(int index) {
        return ByteBuffer.allocate(64).putInt(index).array();
    }
}
