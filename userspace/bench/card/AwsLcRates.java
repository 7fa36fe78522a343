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
 * Prints as JSON the operations a second of AWS-LC on one core, for those of the curves named that
 * it has. Each rate is the best of a few rounds by CPU time, with one key.
 */
final class AwsLcRates {
    private static final AmazonCorrettoCryptoProvider ACCP = AmazonCorrettoCryptoProvider.INSTANCE;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int ROUNDS = 8;
    private static final long ROUND_NANOSECONDS = 50_000_000;
    private static final int STEPS_BETWEEN_CLOCK_READS = 16;

    private interface Step {
        void run() throws GeneralSecurityException;
    }

    private AwsLcRates() {}

    public static void main(String[] curves) throws GeneralSecurityException {
        ACCP.assertHealthy();
        Map<String, Map<String, Double>> rates = new LinkedHashMap<>();
        for (String curve : curves) {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", ACCP);
            try {
                generator.initialize(new ECGenParameterSpec(curve));
            } catch (InvalidAlgorithmParameterException unsupported) {
                continue;
            }
            rates.put(curve, measure(generator));
        }
        String version = ACCP.getAwsLcVersionStr() + " through ACCP " + ACCP.getVersionStr();
        System.out.println(new Gson().toJson(Map.of("version", version, "rates", rates)));
    }

    private static Map<String, Double> measure(KeyPairGenerator generator)
            throws GeneralSecurityException {
        KeyPair own = generator.generateKeyPair();
        KeyPair peer = generator.generateKeyPair();
        byte[] digest = new byte[32];

        Signature signer = Signature.getInstance("NONEwithECDSA", ACCP);
        signer.initSign(own.getPrivate());
        signer.update(digest);
        byte[] signature = signer.sign();
        Signature verifier = Signature.getInstance("NONEwithECDSA", ACCP);
        verifier.initVerify(own.getPublic());
        KeyAgreement agreement = KeyAgreement.getInstance("ECDH", ACCP);
        agreement.init(own.getPrivate());

        Step sign =
                () -> {
                    signer.update(digest);
                    signer.sign();
                };
        Step verify =
                () -> {
                    verifier.update(digest);
                    if (!verifier.verify(signature)) {
                        throw new SignatureException("AWS-LC rejects its own signature");
                    }
                };
        Step agree =
                () -> {
                    agreement.doPhase(peer.getPublic(), true);
                    agreement.generateSecret();
                };
        return Map.of(
                "sign", bestRate(sign),
                "verify", bestRate(verify),
                "keygen", bestRate(generator::generateKeyPair),
                "ecdh", bestRate(agree));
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
