// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.ECDSA;
import static eccp.tests.Jca.MESSAGE;
import static eccp.tests.Jca.SUN_EC;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.ECKey;
import java.security.interfaces.ECPublicKey;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.ECPrivateKeySpec;
import java.security.spec.ECPublicKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

import javax.crypto.KeyAgreement;
import javax.crypto.ShortBufferException;

/** The JCA's rules for state, reuse and exceptions. */
class ContractTest {
    private KeyPair pair;
    private ECParameterSpec p256;
    private byte[] good;
    private Signature signature;
    private KeyAgreement agreement;

    @BeforeEach
    void prepare() throws Exception {
        pair = Jca.generate(SUN_EC, "secp256r1");
        p256 = ((ECKey) pair.getPublic()).getParams();
        good = Jca.sign(SUN_EC, ECDSA, pair.getPrivate(), MESSAGE);
        signature = Signature.getInstance(ECDSA, ECCP);
        agreement = KeyAgreement.getInstance("ECDH", ECCP);
    }

    @Test
    void signingResetsTheMessageAndDrawsANewNonce() throws Exception {
        signature.initSign(pair.getPrivate());
        signature.update(MESSAGE);
        byte[] first = signature.sign();
        signature.update(MESSAGE);
        byte[] second = signature.sign();
        assertSigned(first);
        assertSigned(second);
        assertFalse(Arrays.equals(first, second));
    }

    @Test
    void initDropsEarlierInputAndAllUpdatesAddUp() throws Exception {
        signature.initVerify(pair.getPublic());
        signature.update(MESSAGE);
        signature.initSign(pair.getPrivate());
        signature.update(MESSAGE[0]);
        signature.update(MESSAGE, 1, 4);
        signature.update(ByteBuffer.allocateDirect(64).put(MESSAGE, 5, MESSAGE.length - 5).flip());
        byte[] buffer = new byte[100];
        int size = signature.sign(buffer, 3, 97);
        assertSigned(Arrays.copyOfRange(buffer, 3, 3 + size));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "30",
                "3000",
                "3003020101",
                "30050200020101",
                "300602010102010100",
                "308106020101020101",
                "300702020001020101",
                "3106020101020101",
                "3006020101030101",
                "30800201010201010000"
            })
    void malformedDerThrowsAndLeavesTheObjectUsable(String hex) throws Exception {
        signature.initVerify(pair.getPublic());
        signature.update(MESSAGE);
        byte[] der = HexFormat.of().parseHex(hex);
        assertThrows(SignatureException.class, () -> signature.verify(der));
        signature.update(MESSAGE);
        assertTrue(signature.verify(good));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 62, 63, 65, 100_000})
    void aPlainSignatureOfAnotherSizeIsInvalid(int size) throws Exception {
        String plain = ECDSA + "inP1363Format";
        byte[] resized = Arrays.copyOf(Jca.sign(SUN_EC, plain, pair.getPrivate(), MESSAGE), size);
        assertFalse(Jca.verify(ECCP, plain, pair.getPublic(), MESSAGE, resized));
    }

    @Test
    void aRefusedKeyDoesNotLeaveTheOldOneInUse() throws Exception {
        signature.initSign(pair.getPrivate());
        assertThrows(InvalidKeyException.class, () -> signature.initSign(null));
        assertThrows(SignatureException.class, signature::sign);
        agreement.init(pair.getPrivate());
        assertThrows(InvalidKeyException.class, () -> agreement.init(pair.getPublic()));
        assertThrows(IllegalStateException.class, () -> agreement.doPhase(pair.getPublic(), true));
    }

    @Test
    void privateKeysOutOfRangeAreRefused() throws Exception {
        for (BigInteger s :
                List.of(
                        BigInteger.ZERO,
                        BigInteger.ONE.negate(),
                        p256.getOrder(),
                        BigInteger.ONE.shiftLeft(256).add(BigInteger.ONE),
                        BigInteger.ONE.shiftLeft(4000))) {
            PrivateKey key = new ForeignPrivateKey(p256, s);
            assertThrows(InvalidKeyException.class, () -> signature.initSign(key));
            assertThrows(InvalidKeyException.class, () -> agreement.init(key));
        }
    }

    @Test
    void thePrivateKeysAtBothEndsOfTheRangeWork() throws Exception {
        BigInteger x = ((ECPublicKey) pair.getPublic()).getW().getAffineX();
        for (BigInteger s : List.of(BigInteger.ONE, p256.getOrder().subtract(BigInteger.ONE))) {
            byte[] secret = Jca.agree(ECCP, new ForeignPrivateKey(p256, s), pair.getPublic());
            assertEquals(x, new BigInteger(1, secret));
        }
    }

    @Test
    void aPointOffTheCurveVerifiesNothingAndAgreesOnNothing() throws Exception {
        ECPoint w = ((ECPublicKey) pair.getPublic()).getW();
        PublicKey off =
                KeyFactory.getInstance("EC", SUN_EC)
                        .generatePublic(
                                new ECPublicKeySpec(
                                        new ECPoint(w.getAffineX(), w.getAffineY().flipBit(0)),
                                        p256));
        assertFalse(Jca.verify(ECCP, ECDSA, off, MESSAGE, good));
        assertThrows(InvalidKeyException.class, () -> Jca.agree(ECCP, pair.getPrivate(), off));
    }

    @Test
    void noneTakesADigestButNotAMessage() throws Exception {
        Signature raw = Signature.getInstance("NONEwithECDSA", ECCP);
        raw.initSign(pair.getPrivate());
        raw.update(new byte[64]);
        raw.update((byte) 0);
        assertThrows(SignatureException.class, raw::sign);
        raw.update(MessageDigest.getInstance("SHA-256").digest(MESSAGE));
        assertSigned(raw.sign());
    }

    @Test
    void theOnlyParameterIsTheKeysCurve() throws Exception {
        ECParameterSpec other = ((ECKey) Jca.generate(SUN_EC, "secp384r1").getPublic()).getParams();
        signature.initSign(pair.getPrivate());
        signature.setParameter(null);
        signature.setParameter(p256);
        assertNull(signature.getParameters());
        assertThrows(InvalidAlgorithmParameterException.class, () -> signature.setParameter(other));
        assertThrows(
                InvalidAlgorithmParameterException.class,
                () -> agreement.init(pair.getPrivate(), p256));
    }

    @Test
    void anInterruptNeitherStopsTheWorkNorIsLost() throws Exception {
        Thread.currentThread().interrupt();
        byte[] made = Jca.sign(ECCP, ECDSA, pair.getPrivate(), MESSAGE);
        assertTrue(Thread.interrupted());
        assertSigned(made);
    }

    @Test
    void agreementKeepsItsOrderAndCanBeRepeated() throws Exception {
        PublicKey peer = Jca.generate(SUN_EC, "secp256r1").getPublic();
        byte[] expected = Jca.agree(SUN_EC, pair.getPrivate(), peer);
        assertThrows(IllegalStateException.class, () -> agreement.doPhase(peer, true));
        agreement.init(pair.getPrivate());
        assertThrows(IllegalStateException.class, agreement::generateSecret);
        assertThrows(IllegalStateException.class, () -> agreement.doPhase(peer, false));
        assertNull(agreement.doPhase(peer, true));
        assertThrows(IllegalStateException.class, () -> agreement.doPhase(peer, true));

        byte[] buffer = new byte[34];
        assertThrows(ShortBufferException.class, () -> agreement.generateSecret(buffer, 3));
        assertThrows(NoSuchAlgorithmException.class, () -> agreement.generateSecret("AES"));
        assertEquals(32, agreement.generateSecret(buffer, 2));
        assertArrayEquals(expected, Arrays.copyOfRange(buffer, 2, 34));
        assertThrows(IllegalStateException.class, agreement::generateSecret);

        agreement.doPhase(peer, true);
        assertArrayEquals(expected, agreement.generateSecret("TlsPremasterSecret").getEncoded());
    }

    @Test
    void refusedParametersLeaveNeitherTheOldKeyNorItsSecret() throws Exception {
        agreement.init(pair.getPrivate());
        agreement.doPhase(pair.getPublic(), true);
        assertThrows(
                InvalidAlgorithmParameterException.class,
                () -> agreement.init(pair.getPrivate(), p256));
        assertThrows(IllegalStateException.class, agreement::generateSecret);
        assertThrows(IllegalStateException.class, () -> agreement.doPhase(pair.getPublic(), true));
    }

    @Test
    void agreementRefusesAPeerOnAnotherCurve() throws Exception {
        PublicKey peer = Jca.generate(SUN_EC, "secp384r1").getPublic();
        assertThrows(InvalidKeyException.class, () -> Jca.agree(ECCP, pair.getPrivate(), peer));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"secp256r1", "prime256v1", "P-256", "NIST P-256", "1.2.840.10045.3.1.7"})
    void aCurveHasManyNames(String name) throws Exception {
        assertEquals(p256, ((ECKey) Jca.generate(ECCP, name).getPublic()).getParams());
    }

    @Test
    void theDefaultCurveIsTheJdks() throws Exception {
        assertEquals(
                ((ECKey) KeyPairGenerator.getInstance("EC", SUN_EC).generateKeyPair().getPublic())
                        .getParams(),
                ((ECKey) KeyPairGenerator.getInstance("EC", ECCP).generateKeyPair().getPublic())
                        .getParams());
    }

    @Test
    void theGeneratorRefusesUnknownCurves() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", ECCP);
        assertThrows(InvalidParameterException.class, () -> generator.initialize(255));
        assertThrows(
                InvalidAlgorithmParameterException.class,
                () -> generator.initialize(new ECGenParameterSpec("sect283k1")));
    }

    @Test
    void theGeneratorUsesTheCallersRandomnessAndRedrawsOutOfRange() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", ECCP);
        generator.initialize(p256, new Scripted(0xff, 0x00, 0x01));
        BigInteger third = new BigInteger("01".repeat(32), 16);
        assertEquals(
                KeyFactory.getInstance("EC", SUN_EC)
                        .generatePrivate(new ECPrivateKeySpec(third, p256)),
                generator.generateKeyPair().getPrivate());
        generator.initialize(256, new Scripted(0x00));
        assertThrows(ProviderException.class, generator::generateKeyPair);
    }

    private void assertSigned(byte[] made) throws Exception {
        assertTrue(Jca.verify(SUN_EC, ECDSA, pair.getPublic(), MESSAGE, made));
    }

    /** Fills each draw with the next of some bytes. */
    private static final class Scripted extends SecureRandom {
        private static final long serialVersionUID = 1L;

        private final int[] fills;
        private int draws;

        Scripted(int... fills) {
            this.fills = fills;
        }

        @Override
        public void nextBytes(byte[] bytes) {
            Arrays.fill(bytes, (byte) fills[draws++ % fills.length]);
        }
    }
}
