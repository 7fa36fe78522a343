// SPDX-License-Identifier: BSD-2-Clause

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import com.google.gson.Gson;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.ECGenParameterSpec;
import java.util.LinkedHashMap;
import java.util.Map;

import javax.crypto.KeyAgreement;

/**
 * Prints as JSON the operations a second of AWS-LC on one core, for those of the algorithms named
 * that it has. Each rate is the best of a few rounds by CPU time, with one key.
 */
final class AwsLcRates {
    private static final AmazonCorrettoCryptoProvider ACCP = AmazonCorrettoCryptoProvider.INSTANCE;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int ROUNDS = 8;
    private static final long ROUND_NANOSECONDS = 50_000_000;
    private static final int STEPS_BETWEEN_CLOCK_READS = 16;
    private static final int DIGEST_BYTES = 32;
    private static final int MESSAGE_BYTES = 130; // as in `eccp speed`
    private static final String RSA_PREFIX = "RSA-";

    private interface Step {
        void run() throws GeneralSecurityException;
    }

    private AwsLcRates() {}

    public static void main(String[] names) throws GeneralSecurityException {
        ACCP.assertHealthy();
        Map<String, Map<String, Double>> rates = new LinkedHashMap<>();
        for (String name : names) {
            if (name.startsWith(RSA_PREFIX)) {
                rates.put(name, measureRsa(Integer.parseInt(name.substring(RSA_PREFIX.length()))));
            } else if (name.equalsIgnoreCase("Ed25519")) {
                rates.put(name, measureEd25519());
            } else {
                rates.put(name, measureCurve(name));
            }
        }
        String version = ACCP.getAwsLcVersionStr() + " through ACCP " + ACCP.getVersionStr();
        System.out.println(new Gson().toJson(Map.of("version", version, "rates", rates)));
    }

    private static Map<String, Double> measureCurve(String curve) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", ACCP);
        try {
            generator.initialize(new ECGenParameterSpec(curve));
        } catch (InvalidAlgorithmParameterException unsupported) {
            return Map.of();
        }
        KeyPair own = generator.generateKeyPair();
        KeyPair peer = generator.generateKeyPair();
        byte[] digest = new byte[DIGEST_BYTES];
        KeyAgreement agreement = KeyAgreement.getInstance("ECDH", ACCP);
        agreement.init(own.getPrivate());
        Step agree =
                () -> {
                    agreement.doPhase(peer.getPublic(), true);
                    agreement.generateSecret();
                };
        return Map.of(
                "sign", bestRate(signing("NONEwithECDSA", own, digest)),
                "verify", bestRate(verifying("NONEwithECDSA", own, digest)),
                "keygen", bestRate(generator::generateKeyPair),
                "ecdh", bestRate(agree));
    }

    private static Map<String, Double> measureEd25519() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("Ed25519", ACCP);
        KeyPair pair = generator.generateKeyPair();
        byte[] message = new byte[MESSAGE_BYTES];
        return Map.of(
                "sign", bestRate(signing("Ed25519", pair, message)),
                "verify", bestRate(verifying("Ed25519", pair, message)),
                "keygen", bestRate(generator::generateKeyPair));
    }

    /** With a hash and padding, which count for nothing beside the private operation. */
    private static Map<String, Double> measureRsa(int bits) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA", ACCP);
        generator.initialize(bits);
        Step sign = signing("SHA256withRSA", generator.generateKeyPair(), new byte[MESSAGE_BYTES]);
        return Map.of("sign", bestRate(sign));
    }

    private static Step signing(String algorithm, KeyPair pair, byte[] data)
            throws GeneralSecurityException {
        Signature signer = Signature.getInstance(algorithm, ACCP);
        signer.initSign(pair.getPrivate());
        return () -> {
            signer.update(data);
            signer.sign();
        };
    }

    private static Step verifying(String algorithm, KeyPair pair, byte[] data)
            throws GeneralSecurityException {
        Signature engine = Signature.getInstance(algorithm, ACCP);
        engine.initSign(pair.getPrivate());
        engine.update(data);
        byte[] signature = engine.sign();
        engine.initVerify(pair.getPublic());
        return () -> {
            engine.update(data);
            if (!engine.verify(signature)) {
                throw new SignatureException("AWS-LC rejects its own signature");
            }
        };
    }

    private static double bestRate(Step step) throws GeneralSecurityException {
        double best = 0;
        for (int round = 0; round < ROUNDS; round++) {
            long start = THREADS.getCurrentThreadCpuTime();
            long elapsed = 0;
            int steps = 0;
            while (elapsed < ROUND_NANOSECONDS) {
                step.run();
                if (++steps % STEPS_BETWEEN_CLOCK_READS == 0) {
                    elapsed = THREADS.getCurrentThreadCpuTime() - start;
                }
            }
            best = Math.max(best, steps * 1e9 / elapsed);
        }
        return best;
    }
}
