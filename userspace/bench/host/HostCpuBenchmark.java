// SPDX-License-Identifier: BSD-2-Clause

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;

import eccp.jce.EccpProvider;
import eccp.jce.Operation;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.ECGenParameterSpec;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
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
    private static final int CARD_THREADS = 200;
    private static final String ECDSA = "SHA256withECDSA";
    private static final Provider ECCP = new EccpProvider();
    private static final Provider SUN_EC = Security.getProvider("SunEC");
    private static final ExecutorService POOL = Executors.newFixedThreadPool(CARD_THREADS);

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
        try {
            compare();
        } finally {
            POOL.shutdownNow();
        }
    }

    private static void compare() throws Exception {
        System.out.printf(
                "Host CPU microseconds for %s on P-256, JDK %s:%n"
                        + "the median and range of %d rounds of %d, after %d to warm up.%n",
                ECDSA, Runtime.version(), ROUNDS, OPERATIONS, WARM_UP_ROUNDS);
        System.out.printf("%-6s %-28s %s%n", "", "sign", "verify");
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", SUN_EC);
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair pair = generator.generateKeyPair();
        // Software is at its best with a thread for each processor; the card needs many.
        int processors = Runtime.getRuntime().availableProcessors();
        Costs jdk = measure("SunEC", SUN_EC, pair, processors);
        measure("ACCP", AmazonCorrettoCryptoProvider.INSTANCE, pair, processors);

        var before = EccpProvider.health().cards().get(0).completed();
        Costs card = measure("ECCP", ECCP, pair, CARD_THREADS);
        var after = EccpProvider.health().cards().get(0).completed();
        for (Operation operation : List.of(Operation.SIGN, Operation.VERIFY)) {
            long done = after.get(operation) - before.get(operation);
            if (done != (WARM_UP_ROUNDS + ROUNDS) * OPERATIONS) {
                throw new IllegalStateException("the card's count of " + operation + " is " + done);
            }
        }
        System.out.printf(
                "ECCP takes 1/%.1f of SunEC's time to sign and 1/%.1f to verify. The goal is 1/%d.%n",
                jdk.sign.median / card.sign.median, jdk.verify.median / card.verify.median, GOAL);
    }

    private static Costs measure(String name, Provider provider, KeyPair pair, int threads)
            throws Exception {
        // ACCP is only quick with keys of its own.
        KeyFactory keys = KeyFactory.getInstance("EC", provider == ECCP ? SUN_EC : provider);
        PrivateKey secret = (PrivateKey) keys.translateKey(pair.getPrivate());
        PublicKey known = (PublicKey) keys.translateKey(pair.getPublic());
        byte[][] signatures = new byte[OPERATIONS][];
        Costs costs =
                new Costs(
                        measure(threads, i -> signatures[i] = sign(provider, secret, message(i))),
                        measure(threads, i -> verify(provider, known, message(i), signatures[i])));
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
            for (Future<Void> result : POOL.invokeAll(Collections.nCopies(threads, worker))) {
                result.get();
            }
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

    private static byte[] sign(Provider provider, PrivateKey key, byte[] message)
            throws GeneralSecurityException {
        Signature signer = Signature.getInstance(ECDSA, provider);
        signer.initSign(key);
        signer.update(message);
        return signer.sign();
    }

    private static void verify(Provider provider, PublicKey key, byte[] message, byte[] signature)
            throws GeneralSecurityException {
        Signature verifier = Signature.getInstance(ECDSA, provider);
        verifier.initVerify(key);
        verifier.update(message);
        if (!verifier.verify(signature)) {
            throw new SignatureException(provider.getName() + " refused its own signature");
        }
    }

    private static byte[] message(int index) {
        return ByteBuffer.allocate(64).putInt(index).array();
    }
}
