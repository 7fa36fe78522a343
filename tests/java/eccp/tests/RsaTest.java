// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.MESSAGE;
import static eccp.tests.Jca.assertSays;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import eccp.jce.WrappedKey;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.math.BigInteger;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.KeyFactory;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.security.Signature;
import java.security.interfaces.RSAPrivateKey;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.security.spec.RSAKeyGenParameterSpec;
import java.security.spec.RSAPrivateKeySpec;
import java.util.List;

import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/** One RSA operation of each kind on the card, and the keys that it refuses. Plain RSA is on. */
final class RsaTest {
    private static final String PKCS1 = "SHA256withRSA";
    private static final Provider JDK = Security.getProvider("SunRsaSign");

    @BeforeAll
    static void install() {
        Security.insertProviderAt(ECCP, 1);
    }

    @Test
    void aWrappedKeysSignatureIsTheJdks() throws Exception {
        assertArrayEquals(
                Jca.sign(JDK, PKCS1, KeyFiles.plain("RSA"), MESSAGE),
                Jca.sign(ECCP, PKCS1, KeyFiles.wrapped(), MESSAGE));
    }

    @Test
    void bouncyCastlesPlainKeyGivesItsSignature() throws Exception {
        Provider peer = Jca.bouncyCastle();
        var key = (PrivateKey) KeyFactory.getInstance("RSA", peer).translateKey(plain());
        assertArrayEquals(Jca.sign(peer, PKCS1, key, MESSAGE), Jca.sign(ECCP, PKCS1, key, MESSAGE));
    }

    /** The parameters come first, and so fix the provider. */
    @Test
    void oneObjectSignsWithPssOnTheCardAndVerifiesInTheJdk() throws Exception {
        WrappedKey key = KeyFiles.wrapped();
        Signature pss = Signature.getInstance("RSASSA-PSS");
        pss.setParameter(new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
        pss.initSign(key);
        pss.update(MESSAGE);
        byte[] ours = pss.sign();
        pss.initVerify(key.getPublicKey());
        pss.update(MESSAGE);
        assertTrue(pss.verify(ours));
        String name = "SHA256withRSAandMGF1";
        assertTrue(Jca.verify(Jca.bouncyCastle(), name, key.getPublicKey(), MESSAGE, ours));
    }

    @Test
    void aWrappedKeyUnwrapsASecretKey() throws Exception {
        WrappedKey key = KeyFiles.wrapped();
        var secret = new SecretKeySpec(MESSAGE, 0, 16, "AES");
        Cipher theirs =
                Cipher.getInstance("RSA/ECB/OAEPWithSHA-256AndMGF1Padding", Jca.bouncyCastle());
        theirs.init(Cipher.WRAP_MODE, key.getPublicKey());
        Cipher ours = Cipher.getInstance("RSA/ECB/OAEPPadding");
        ours.init(Cipher.UNWRAP_MODE, key, theirs.getParameters());
        assertEquals(secret, ours.unwrap(theirs.wrap(secret), "AES", Cipher.SECRET_KEY));
    }

    @ParameterizedTest
    @CsvSource({"RSA", "RSA/ECB/PKCS1Padding", "RSA/ECB/NoPadding"})
    void otherDecryptionIsRefusedOrLeftToSunJce(String transformation) throws Exception {
        Cipher cipher = Cipher.getInstance(transformation);
        WrappedKey key = KeyFiles.wrapped();
        assertSays(
                "only with OAEP",
                InvalidKeyException.class,
                () -> cipher.init(Cipher.DECRYPT_MODE, key));

        Cipher other = Cipher.getInstance(transformation);
        other.init(Cipher.DECRYPT_MODE, plain());
        assertEquals("SunJCE", other.getProvider().getName());
    }

    @ParameterizedTest
    @CsvSource({"1024, 65537", "2048, 3"})
    void anotherSizeOrExponentStaysWithTheJdk(int bits, BigInteger exponent) throws Exception {
        var shape = new RSAKeyGenParameterSpec(bits, exponent);
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(shape);
        assertSignsInTheJdk(generator.generateKeyPair().getPrivate());
        assertSame(JDK, generator.getProvider());

        KeyPairGenerator wrapping = KeyPairGenerator.getInstance("WrappedRSA");
        assertSays(
                "only 2048, 3072 and 4096",
                InvalidAlgorithmParameterException.class,
                () -> wrapping.initialize(shape));
        assertThrows(InvalidParameterException.class, () -> wrapping.initialize(bits + 8));
    }

    @Test
    void aKeyWithoutItsPrimesStaysWithTheJdk() throws Exception {
        var bare = new RSAPrivateKeySpec(plain().getModulus(), plain().getPrivateExponent());
        assertSignsInTheJdk(KeyFactory.getInstance("RSA").generatePrivate(bare));
    }

    @Test
    void noOtherProviderTakesAWrappedKey() throws Exception {
        WrappedKey key = KeyFiles.wrapped();
        for (Provider other : List.of(JDK, Jca.bouncyCastle())) {
            assertThrows(InvalidKeyException.class, () -> Jca.sign(other, PKCS1, key, MESSAGE));
        }
    }

    private static RSAPrivateKey plain() throws Exception {
        return (RSAPrivateKey) KeyFiles.plain("RSA");
    }

    private static void assertSignsInTheJdk(PrivateKey key) throws Exception {
        Signature signer = Signature.getInstance(PKCS1);
        signer.initSign(key);
        assertSame(JDK, signer.getProvider());
        assertArrayEquals(signer.sign(), Jca.sign(ECCP, PKCS1, key, new byte[0]));
    }
}
