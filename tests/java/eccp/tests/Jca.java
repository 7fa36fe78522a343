// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import static java.nio.charset.StandardCharsets.UTF_8;

import eccp.jce.EccpProvider;

import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.junit.jupiter.api.function.Executable;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.util.List;

import javax.crypto.KeyAgreement;

/** Providers, and whole operations in one call. */
final class Jca {
    static final Provider ECCP = new EccpProvider();
    static final Provider SUN_EC = Security.getProvider("SunEC");
    static final String ECDSA = "SHA256withECDSA";
    static final byte[] MESSAGE = "an application for a permit".getBytes(UTF_8);

    private static Provider bouncyCastle;

    private Jca() {}

    /** On demand, because it takes a second to construct. */
    static synchronized Provider bouncyCastle() {
        if (bouncyCastle == null) {
            bouncyCastle = new BouncyCastleProvider();
        }
        return bouncyCastle;
    }

    /** Those for the algorithm "EC". */
    static List<String> cardCurves() {
        return EccpProvider.health().cards().get(0).curves().stream()
                .filter(curve -> !curve.endsWith("25519"))
                .toList();
    }

    static KeyPair generate(Provider provider, String curve) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", provider);
        generator.initialize(new ECGenParameterSpec(curve));
        return generator.generateKeyPair();
    }

    static byte[] sign(Provider provider, String algorithm, PrivateKey key, byte[] message)
            throws GeneralSecurityException {
        Signature signer = Signature.getInstance(algorithm, provider);
        signer.initSign(key);
        signer.update(message);
        return signer.sign();
    }

    static boolean verify(
            Provider provider, String algorithm, PublicKey key, byte[] message, byte[] signature)
            throws GeneralSecurityException {
        Signature verifier = Signature.getInstance(algorithm, provider);
        verifier.initVerify(key);
        verifier.update(message);
        return verifier.verify(signature);
    }

    static byte[] agree(Provider provider, PrivateKey own, PublicKey peer)
            throws GeneralSecurityException {
        KeyAgreement agreement = KeyAgreement.getInstance("ECDH", provider);
        agreement.init(own);
        agreement.doPhase(peer, true);
        return agreement.generateSecret();
    }

    static void assertSays(String cause, Class<? extends Exception> kind, Executable call) {
        String message = assertThrows(kind, call).getMessage();
        assertTrue(message.contains(cause), message);
    }
}
