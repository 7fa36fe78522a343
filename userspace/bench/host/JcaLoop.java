// SPDX-License-Identifier: BSD-2-Clause

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;

import eccp.jce.EccpProvider;

import java.nio.ByteBuffer;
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
import java.util.Collections;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Repeats a P-256 operation through the JCA, from {@code getInstance} to the result, in rounds as
 * rounds.h describes. Usage: JcaLoop sign|verify SunEC|ACCP|ECCP THREADS
 */
final class JcaLoop {
    private static final String ECDSA = "SHA256withECDSA";
    private static final Provider SUN_EC = Security.getProvider("SunEC");

    private interface Step {
        void run(int index) throws GeneralSecurityException;
    }

    private JcaLoop() {}

    public static void main(String[] arguments) throws Exception {
        Step step = step(arguments[0], provider(arguments[1]));
        int threads = Integer.parseInt(arguments[2]);
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try (Scanner counts = new Scanner(System.in)) {
            while (counts.hasNextInt()) {
                Callable<Void> worker = sharing(counts.nextInt(), step);
                long start = System.nanoTime();
                for (Future<Void> result : pool.invokeAll(Collections.nCopies(threads, worker))) {
                    result.get();
                }
                System.out.println((System.nanoTime() - start) / 1e9);
            }
        } finally {
            pool.shutdownNow();
        }
    }

    private static Provider provider(String name) {
        return switch (name) {
            case "SunEC" -> SUN_EC;
            case "ACCP" -> AmazonCorrettoCryptoProvider.INSTANCE;
            case "ECCP" -> new EccpProvider();
            default -> throw new IllegalArgumentException("unknown provider " + name);
        };
    }

    private static Step step(String operation, Provider provider) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", SUN_EC);
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair pair = generator.generateKeyPair();
        // ACCP is only quick with keys of its own.
        KeyFactory keys =
                KeyFactory.getInstance("EC", provider instanceof EccpProvider ? SUN_EC : provider);
        PrivateKey secret = (PrivateKey) keys.translateKey(pair.getPrivate());
        PublicKey known = (PublicKey) keys.translateKey(pair.getPublic());
        byte[] signature = sign(SUN_EC, pair.getPrivate(), message(0));
        return switch (operation) {
            case "sign" -> index -> sign(provider, secret, message(index));
            case "verify" -> index -> verify(provider, known, message(0), signature);
            default -> throw new IllegalArgumentException("unknown operation " + operation);
        };
    }

    /** The threads that call this take the steps between them. */
    private static Callable<Void> sharing(int count, Step step) {
        AtomicInteger next = new AtomicInteger();
        return () -> {
            for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
                step.run(i);
            }
            return null;
        };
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
