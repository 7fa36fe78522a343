// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.MESSAGE;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import static javax.crypto.Cipher.DECRYPT_MODE;
import static javax.crypto.Cipher.ENCRYPT_MODE;

import eccp.jce.EccpProvider;
import eccp.jce.Operation;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.Arrays;
import java.util.List;

import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;

/** Every padding, against the JDK and BouncyCastle. The property "form" chooses the key's. */
final class RsaPaddingTest {
    private static final String OAEP = "RSA/ECB/OAEPPadding";
    private static final int MODULUS_BYTES = 256;

    private static PrivateKey key;
    private static PublicKey publicKey;

    @BeforeAll
    static void install() throws Exception {
        Security.insertProviderAt(ECCP, 1);
        boolean wrapped = System.getProperty("form").equals("wrapped");
        key = wrapped ? KeyFiles.wrapped() : KeyFiles.plain("RSA");
        publicKey = KeyFiles.wrapped().getPublicKey();
    }

    @AfterAll
    static void libeccpDidEachOperation() {
        var health = EccpProvider.health();
        long done = health.onCard().get(Operation.SIGN) + health.inSoftware().get(Operation.SIGN);
        assertEquals(Long.getLong("operations"), done);
        assertEquals(0, health.declined());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NONE", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA512/224", "SHA512/256",
                "SHA3-224", "SHA3-256", "SHA3-384", "SHA3-512"
            })
    void pkcs1SignaturesAreEqual(String hash) throws Exception {
        String name = hash + "withRSA";
        Signature signer = Signature.getInstance(name);
        signer.initSign(key);
        signer.update(MESSAGE);
        byte[] ours = signer.sign();
        assertSame(ECCP, signer.getProvider());

        PrivateKey plain = KeyFiles.plain("RSA");
        var jdk = Security.getProvider(hash.equals("NONE") ? "SunJCE" : "SunRsaSign");
        assertArrayEquals(Jca.sign(jdk, name, plain, MESSAGE), ours);
        String theirName = name.replaceAll("/(\\d+)", "($1)");
        assertArrayEquals(Jca.sign(Jca.bouncyCastle(), theirName, plain, MESSAGE), ours);
    }

    @ParameterizedTest
    @CsvSource({"SHA-1, SHA-1, 0", "SHA-384, SHA-256, 206"})
    void pssTakesItsParametersAfterTheKey(String hash, String mgf1Hash, int salt) throws Exception {
        var parameters =
                new PSSParameterSpec(hash, "MGF1", new MGF1ParameterSpec(mgf1Hash), salt, 1);
        Signature signer = Signature.getInstance("RSASSA-PSS");
        signer.initSign(key);
        signer.setParameter(parameters);
        signer.update(MESSAGE);
        byte[] ours = signer.sign();

        Signature verifier = Signature.getInstance("RSASSA-PSS", "SunRsaSign");
        verifier.setParameter(signer.getParameters().getParameterSpec(PSSParameterSpec.class));
        verifier.initVerify(publicKey);
        verifier.update(MESSAGE);
        assertTrue(verifier.verify(ours));
        assertEquals(
                salt,
                verifier.getParameters().getParameterSpec(PSSParameterSpec.class).getSaltLength());
    }

    /** As DSS's tokens sign, and then with the name's own parameters. */
    @Test
    void pssHasBouncyCastlesNamesOnlyBesideIt() throws Exception {
        String name = "SHA256withRSAandMGF1";
        assertThrows(NoSuchAlgorithmException.class, () -> Signature.getInstance(name));
        Security.addProvider(Jca.bouncyCastle());

        Signature told = Signature.getInstance(name);
        told.setParameter(new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
        for (Signature signer : List.of(told, Signature.getInstance("SHA3-384withRSAandMGF1"))) {
            signer.initSign(key);
            signer.update(MESSAGE);
            byte[] ours = signer.sign();
            String asked = signer.getAlgorithm();
            assertTrue(Jca.verify(Jca.bouncyCastle(), asked, publicKey, MESSAGE, ours));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"OAEP", "OAEPWithSHA1AndMGF1", "OAEPWithSHA-512AndMGF1"})
    void oaepHasSunJcesDefaults(String padding) throws Exception {
        String name = "RSA/ECB/" + padding + "Padding";
        Cipher theirs = Cipher.getInstance(name, "SunJCE");
        theirs.init(ENCRYPT_MODE, publicKey);
        byte[] ciphertext = theirs.doFinal(MESSAGE);

        Cipher ours = Cipher.getInstance(name);
        ours.init(DECRYPT_MODE, key);
        ours.update(ciphertext, 0, 100);
        ours.update(ciphertext, 100, MODULUS_BYTES - 100);
        assertThrows(ShortBufferException.class, () -> ours.doFinal(new byte[1], 0));
        byte[] output = new byte[1 + ours.getOutputSize(0)];
        assertArrayEquals(MESSAGE, Arrays.copyOfRange(output, 1, 1 + ours.doFinal(output, 1)));
        assertArrayEquals(theirs.getParameters().getEncoded(), ours.getParameters().getEncoded());
    }

    /** "SHA" is an alias that OpenSSL lacks. */
    @ParameterizedTest
    @CsvSource({"SHA-512/256, SHA-224, 0", "SHA, SHA3-256, 9"})
    void oaepTakesAnyHashesAndChecksTheLabel(String hash, String mgf1Hash, int length)
            throws Exception {
        var mgf1 = new MGF1ParameterSpec(mgf1Hash);
        var labelled = new OAEPParameterSpec(hash, "MGF1", mgf1, new PSource.PSpecified(MESSAGE));
        Cipher theirs = Cipher.getInstance(OAEP, "SunJCE");
        theirs.init(ENCRYPT_MODE, publicKey, labelled);
        byte[] ciphertext = theirs.doFinal(new byte[length]);

        Cipher ours = Cipher.getInstance(OAEP);
        ours.init(DECRYPT_MODE, key, labelled);
        assertArrayEquals(new byte[length], ours.doFinal(ciphertext));
        var unlabelled = new OAEPParameterSpec(hash, "MGF1", mgf1, PSource.PSpecified.DEFAULT);
        ours.init(DECRYPT_MODE, key, unlabelled);
        assertThrows(BadPaddingException.class, () -> ours.doFinal(ciphertext));
    }

    @Test
    void aCiphertextMustBeBelowTheModulus() throws Exception {
        Cipher ours = Cipher.getInstance(OAEP);
        ours.init(DECRYPT_MODE, key);
        assertThrows(
                IllegalBlockSizeException.class, () -> ours.doFinal(new byte[MODULUS_BYTES + 1]));
        byte[] ones = new byte[MODULUS_BYTES];
        Arrays.fill(ones, (byte) -1);
        assertThrows(BadPaddingException.class, () -> ours.doFinal(ones));
    }

    @Test
    void aPrivateKeyUnwraps() throws Exception {
        PrivateKey inner =
                KeyPairGenerator.getInstance("EC", Jca.SUN_EC).generateKeyPair().getPrivate();
        Cipher theirs = Cipher.getInstance(OAEP, Jca.bouncyCastle());
        theirs.init(Cipher.WRAP_MODE, publicKey);
        Cipher ours = Cipher.getInstance(OAEP);
        ours.init(Cipher.UNWRAP_MODE, key);
        assertEquals(inner, ours.unwrap(theirs.wrap(inner), "EC", Cipher.PRIVATE_KEY));
    }
}
