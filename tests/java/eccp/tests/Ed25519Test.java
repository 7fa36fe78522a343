// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.MESSAGE;
import static eccp.tests.Jca.SUN_EC;
import static eccp.tests.Jca.assertSays;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import eccp.jce.EccpProvider;
import eccp.jce.WrappedKey;

import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.EdDSAParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Ed25519 against SunEC and BouncyCastle. test_ed25519.py makes the files. */
final class Ed25519Test {
    private static final String ED25519 = "Ed25519";
    private static final int WRAPPED_LIMIT = 4096;
    private static final String NEUTRAL = "01" + "00".repeat(31);

    @BeforeAll
    static void install() {
        Security.insertProviderAt(ECCP, 1);
    }

    static Stream<Provider> peers() {
        return Stream.of(SUN_EC, Jca.bouncyCastle());
    }

    @ParameterizedTest
    @MethodSource("peers")
    void signaturesAreEqualWithEithersKeys(Provider peer) throws Exception {
        for (KeyPair pair : List.of(generate(ECCP), generate(peer))) {
            byte[] theirs = Jca.sign(peer, ED25519, pair.getPrivate(), MESSAGE);
            assertArrayEquals(theirs, Jca.sign(ECCP, ED25519, pair.getPrivate(), MESSAGE));
            assertTrue(Jca.verify(peer, ED25519, pair.getPublic(), MESSAGE, theirs));
            assertTrue(Jca.verify(ECCP, ED25519, pair.getPublic(), MESSAGE, theirs));
            assertFalse(Jca.verify(ECCP, ED25519, pair.getPublic(), new byte[1], theirs));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1 << 20})
    void aPlainKeySignsAnyLength(int length) throws Exception {
        KeyPair pair = generate(SUN_EC);
        byte[] message = new byte[length];
        byte[] ours = Jca.sign(ECCP, ED25519, pair.getPrivate(), message);
        assertArrayEquals(Jca.sign(SUN_EC, ED25519, pair.getPrivate(), message), ours);
        assertTrue(Jca.verify(ECCP, ED25519, pair.getPublic(), message, ours));
    }

    @ParameterizedTest
    @ValueSource(strings = {"EdDSA", "ed25519", "1.3.101.112"})
    void codeThatNamesNoProviderReachesTheCard(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        Signature signer = Signature.getInstance(algorithm);
        signer.initSign(generator.generateKeyPair().getPrivate());
        signer.sign();
        assertSame(ECCP, generator.getProvider());
        assertSame(ECCP, signer.getProvider());
    }

    /** The neutral point as p + 1, and with the sign of its x set. OpenSSL accepts both. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
                "0100000000000000000000000000000000000000000000000000000000000080"
            })
    void aKeyThatIsNotCanonicalIsRefusedAsBySunEc(String point) throws Exception {
        PublicKey key = publicKey(point);
        for (Provider provider : List.of(SUN_EC, ECCP)) {
            assertThrows(
                    InvalidKeyException.class,
                    () -> Jca.verify(provider, ED25519, key, MESSAGE, forAnyMessage()));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0100000000000000000000000000000000000000000000000000000000000000",
                "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
                "0000000000000000000000000000000000000000000000000000000000000080",
                "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
                "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc85"
            })
    void aKeyOfSmallOrderIsLeftToTheNextProvider(String point) throws Exception {
        // SunEC finds it on the curve, so BouncyCastle refuses it for its order.
        Signature verifier = Signature.getInstance(ED25519);
        verifier.initVerify(publicKey(point));
        assertSame(SUN_EC, verifier.getProvider());
        assertFalse(Ed25519.validatePublicKeyPartial(HexFormat.of().parseHex(point), 0));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, WRAPPED_LIMIT})
    void aWrappedKeysSignaturesAreEqual(int length) throws Exception {
        byte[] message = new byte[length];
        byte[] ours = Jca.sign(ECCP, "EdDSA", KeyFiles.wrapped(), message);
        for (Provider peer : peers().toList()) {
            assertArrayEquals(Jca.sign(peer, ED25519, KeyFiles.plain(ED25519), message), ours);
        }
    }

    @Test
    void aNewWrappedKeySignsAfterAMessageThatWasTooLong() throws Exception {
        KeyPair pair = KeyPairGenerator.getInstance("WrappedEd25519").generateKeyPair();
        Signature signer = Signature.getInstance(ED25519);
        signer.initSign(pair.getPrivate());
        signer.update(new byte[WRAPPED_LIMIT + 1]);
        assertSays("up to 4,096 bytes", SignatureException.class, signer::sign);
        signer.update(MESSAGE);
        assertTrue(Jca.verify(SUN_EC, ED25519, pair.getPublic(), MESSAGE, signer.sign()));
    }

    static Stream<EdDSAParameterSpec> variants() {
        return Stream.of(new EdDSAParameterSpec(true), new EdDSAParameterSpec(false, new byte[0]));
    }

    @ParameterizedTest
    @MethodSource("variants")
    void aWrappedKeyHasNoOtherVariant(EdDSAParameterSpec variant) throws Exception {
        WrappedKey key = KeyFiles.wrapped();
        Signature before = Signature.getInstance(ED25519);
        before.setParameter(variant);
        assertSays("only pure Ed25519", InvalidKeyException.class, () -> before.initSign(key));

        Signature after = Signature.getInstance(ED25519);
        after.initSign(key);
        assertSays(
                "only pure Ed25519",
                InvalidAlgorithmParameterException.class,
                () -> after.setParameter(variant));
    }

    @Test
    void noOtherProviderTakesAWrappedKey() throws Exception {
        WrappedKey key = KeyFiles.wrapped();
        assertEquals("EdDSA", key.getAlgorithm());
        for (Provider peer : peers().toList()) {
            assertThrows(InvalidKeyException.class, () -> Jca.sign(peer, ED25519, key, MESSAGE));
        }
    }

    @Test
    void healthListsTheCurve() {
        assertTrue(EccpProvider.health().cards().get(0).curves().contains(ED25519));
    }

    private static KeyPair generate(Provider provider) throws GeneralSecurityException {
        return KeyPairGenerator.getInstance(ED25519, provider).generateKeyPair();
    }

    /** R is the neutral point, and S is 0. */
    private static byte[] forAnyMessage() {
        return HexFormat.of().parseHex(NEUTRAL + "00".repeat(32));
    }

    private static PublicKey publicKey(String point) throws GeneralSecurityException {
        byte[] encoded = HexFormat.of().parseHex("302a300506032b6570032100" + point);
        return KeyFactory.getInstance(ED25519).generatePublic(new X509EncodedKeySpec(encoded));
    }
}
