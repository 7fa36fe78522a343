// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.ECDSA;
import static eccp.tests.Jca.MESSAGE;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import eccp.jce.EccpProvider;

import org.bouncycastle.jcajce.interfaces.XDHPrivateKey;
import org.bouncycastle.jcajce.provider.asymmetric.ec.BCECPrivateKey;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

import java.math.BigInteger;
import java.security.AuthProvider;
import java.security.InvalidKeyException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.security.Signature;
import java.security.interfaces.ECKey;
import java.security.interfaces.ECPublicKey;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;

import javax.crypto.KeyAgreement;
import javax.security.auth.callback.PasswordCallback;

/**
 * With ECCP first, what it cannot use reaches the provider that can. The token is SoftHSM. These
 * tests change the JVM's providers, so they take turns.
 */
@Execution(ExecutionMode.SAME_THREAD)
class DecliningTest {
    private static AuthProvider token;
    private static KeyPair onToken;

    @BeforeAll
    static void installProviders() throws Exception {
        token =
                (AuthProvider)
                        Security.getProvider("SunPKCS11")
                                .configure(System.getProperty("token.config"));
        token.login(
                null,
                asked ->
                        ((PasswordCallback) asked[0])
                                .setPassword(System.getProperty("token.pin").toCharArray()));
        onToken = Jca.generate(token, "secp256r1");
        // Ahead of SunEC, which accepts any curve it can name and fails later.
        Security.insertProviderAt(Jca.bouncyCastle(), 1);
        Security.addProvider(token);
        EccpProvider.install();
    }

    @Test
    void aTokensKeySignsOnTheTokenAndItsPublicKeyVerifiesOnTheCard() throws Exception {
        Signature verifier = Signature.getInstance(ECDSA);
        verifier.initVerify(onToken.getPublic());
        verifier.update(MESSAGE);
        assertTrue(verifier.verify(signOn(token, onToken.getPrivate())));
        assertEquals("ECCP", verifier.getProvider().getName());
    }

    @Test
    void aTokenThatCameFirstStillMakesTheKeys() throws Exception {
        Security.removeProvider(token.getName());
        Security.insertProviderAt(token, 2);
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            assertNull(generator.generateKeyPair().getPrivate().getEncoded());
        } finally {
            Security.removeProvider(token.getName());
            Security.addProvider(token);
        }
    }

    @Test
    void withoutSunEcTheNextProviderMakesTheKeys() throws Exception {
        Security.removeProvider(Jca.SUN_EC.getName());
        try {
            KeyPair pair = KeyPairGenerator.getInstance("X25519").generateKeyPair();
            assertInstanceOf(XDHPrivateKey.class, pair.getPrivate());
        } finally {
            Security.addProvider(Jca.SUN_EC);
        }
    }

    @Test
    void anUnknownCurveGoesToTheNextProvider() throws Exception {
        long declined = EccpProvider.health().declined();
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("sect283k1"));
        KeyPair pair = generator.generateKeyPair();
        Provider next = Jca.bouncyCastle();
        assertInstanceOf(BCECPrivateKey.class, pair.getPrivate());
        assertTrue(
                Jca.verify(
                        next, ECDSA, pair.getPublic(), MESSAGE, signOn(next, pair.getPrivate())));

        KeyAgreement agreement = KeyAgreement.getInstance("ECDH");
        agreement.init(pair.getPrivate());
        agreement.doPhase(pair.getPublic(), true);
        assertArrayEquals(
                Jca.agree(next, pair.getPrivate(), pair.getPublic()), agreement.generateSecret());
        assertTrue(EccpProvider.health().declined() >= declined + 3);
    }

    @Test
    void aGeneratorThatIsNotInitialisedKeepsItsOldDefault() throws Exception {
        KeyPair usual = KeyPairGenerator.getInstance("EC", Jca.bouncyCastle()).generateKeyPair();
        KeyPair now = KeyPairGenerator.getInstance("EC").generateKeyPair();
        assertEquals(
                ((ECKey) usual.getPublic()).getParams().getOrder(),
                ((ECKey) now.getPublic()).getParams().getOrder());
    }

    @Test
    void bouncyCastleIsNextEvenWhileItRewritesItsProperties() throws Exception {
        // What another thread sees in the middle of BouncyCastle's first getService().
        Jca.bouncyCastle().getService("KeyPairGenerator", "EC");
        Jca.bouncyCastle().remove("KeyPairGenerator.EC");

        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("sect283k1"));
        assertInstanceOf(BCECPrivateKey.class, generator.generateKeyPair().getPrivate());
    }

    @Test
    void aKnownCurveWithAnotherGeneratorIsAnotherCurve() throws Exception {
        KeyPair pair = Jca.generate(Jca.bouncyCastle(), "secp256r1");
        var known = (ECPublicKey) pair.getPublic();
        ECParameterSpec p256 = known.getParams();
        var forged = new ECParameterSpec(p256.getCurve(), known.getW(), p256.getOrder(), 1);
        assertThrows(
                InvalidKeyException.class,
                () ->
                        Jca.sign(
                                ECCP,
                                ECDSA,
                                new ForeignPrivateKey(forged, BigInteger.ONE),
                                MESSAGE));
    }

    @Test
    void aKeyThatWithholdsItsValueIsDeclined() throws Exception {
        ECParameterSpec p256 =
                ((ECKey) Jca.generate(Jca.bouncyCastle(), "secp256r1").getPublic()).getParams();
        assertThrows(
                InvalidKeyException.class,
                () -> Jca.sign(ECCP, ECDSA, new ForeignPrivateKey(p256, null), MESSAGE));
    }

    private static byte[] signOn(Provider expected, PrivateKey key) throws Exception {
        Signature signer = Signature.getInstance(ECDSA);
        signer.initSign(key);
        assertSame(expected, signer.getProvider());
        signer.update(MESSAGE);
        return signer.sign();
    }
}
