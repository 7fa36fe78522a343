// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.SUN_EC;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import eccp.jce.EccpProvider;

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
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.stream.Stream;

import javax.crypto.KeyAgreement;

/** X25519 against SunEC and BouncyCastle, and X448 left to them. */
class XdhTest {
    @BeforeAll
    static void install() {
        EccpProvider.install();
    }

    static Stream<Provider> peers() {
        return Stream.of(SUN_EC, Jca.bouncyCastle());
    }

    @ParameterizedTest
    @MethodSource("peers")
    void secretsAgreeWithEithersKeys(Provider peer) throws Exception {
        KeyPair ours = generate(ECCP);
        KeyPair theirs = generate(peer);
        byte[] expected = agree(peer, theirs.getPrivate(), ours.getPublic());
        assertArrayEquals(expected, agree(peer, ours.getPrivate(), theirs.getPublic()));
        assertArrayEquals(expected, agree(ECCP, ours.getPrivate(), theirs.getPublic()));
        assertArrayEquals(expected, agree(ECCP, theirs.getPrivate(), ours.getPublic()));
    }

    /** On the twist, p + 9, and 9 with the top bit set. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0200000000000000000000000000000000000000000000000000000000000000",
                "f6ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
                "0900000000000000000000000000000000000000000000000000000000000080"
            })
    void unusualPointsGiveSunEcsSecret(String u) throws Exception {
        PrivateKey own = generate(SUN_EC).getPrivate();
        assertArrayEquals(agree(SUN_EC, own, point(u)), agree(ECCP, own, point(u)));
    }

    @Test
    void aGeneratorHasTheNameByWhichItWasAskedFor() throws Exception {
        for (String name : new String[] {"X25519", "xdh", "1.3.101.110", "EllipticCurve"}) {
            assertEquals(
                    KeyPairGenerator.getInstance(name, Jca.SUN_EC).getAlgorithm(),
                    KeyPairGenerator.getInstance(name, Jca.ECCP).getAlgorithm());
        }
    }

    @Test
    void aPointOfSmallOrderIsRefused() throws Exception {
        PrivateKey own = generate(SUN_EC).getPrivate();
        PublicKey one = point("01" + "00".repeat(31));
        assertThrows(InvalidKeyException.class, () -> agree(SUN_EC, own, one));
        assertThrows(InvalidKeyException.class, () -> agree(ECCP, own, one));
    }

    @Test
    void keysOfTheWrongKindAreRefused() throws Exception {
        KeyPair pair = generate(SUN_EC);
        PublicKey x448 = KeyPairGenerator.getInstance("X448").generateKeyPair().getPublic();
        KeyAgreement agreement = KeyAgreement.getInstance("XDH", ECCP);
        assertThrows(InvalidKeyException.class, () -> agreement.init(pair.getPublic()));
        assertThrows(InvalidKeyException.class, () -> agreement.init(null));
        assertThrows(
                InvalidAlgorithmParameterException.class,
                () -> agreement.init(pair.getPrivate(), NamedParameterSpec.X448));
        agreement.init(pair.getPrivate(), NamedParameterSpec.X25519);
        assertThrows(InvalidKeyException.class, () -> agreement.doPhase(x448, true));
        assertThrows(InvalidKeyException.class, () -> agreement.doPhase(pair.getPrivate(), true));
    }

    @ParameterizedTest
    @ValueSource(strings = {"XDH", "X25519", "1.3.101.110"})
    void codeThatNamesNoProviderReachesTheCard(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(255);
        KeyAgreement agreement = KeyAgreement.getInstance(algorithm);
        agreement.init(generator.generateKeyPair().getPrivate());
        assertEquals(EccpProvider.NAME, generator.getProvider().getName());
        assertEquals(EccpProvider.NAME, agreement.getProvider().getName());
    }

    @Test
    void x448GoesToTheNextProvider() throws Exception {
        KeyPairGenerator bySize = KeyPairGenerator.getInstance("XDH");
        bySize.initialize(448);
        KeyPairGenerator byName = KeyPairGenerator.getInstance("XDH");
        byName.initialize(NamedParameterSpec.X448);
        KeyAgreement agreement = KeyAgreement.getInstance("XDH");
        agreement.init(bySize.generateKeyPair().getPrivate());
        agreement.doPhase(byName.generateKeyPair().getPublic(), true);
        assertEquals(56, agreement.generateSecret().length);
        assertSame(SUN_EC, agreement.getProvider());
    }

    @Test
    void healthListsTheCurve() {
        assertTrue(EccpProvider.health().cards().get(0).curves().contains("X25519"));
    }

    private static KeyPair generate(Provider provider) throws GeneralSecurityException {
        return KeyPairGenerator.getInstance("X25519", provider).generateKeyPair();
    }

    private static PublicKey point(String u) throws GeneralSecurityException {
        byte[] encoded = generate(SUN_EC).getPublic().getEncoded();
        byte[] string = HexFormat.of().parseHex(u);
        System.arraycopy(string, 0, encoded, encoded.length - string.length, string.length);
        return KeyFactory.getInstance("XDH").generatePublic(new X509EncodedKeySpec(encoded));
    }

    private static byte[] agree(Provider provider, PrivateKey own, PublicKey peer)
            throws GeneralSecurityException {
        KeyAgreement agreement = KeyAgreement.getInstance("XDH", provider);
        agreement.init(own);
        agreement.doPhase(peer, true);
        return agreement.generateSecret();
    }
}
