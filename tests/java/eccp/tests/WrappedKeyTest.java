// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.ECDSA;
import static eccp.tests.Jca.MESSAGE;
import static eccp.tests.Jca.SUN_EC;
import static eccp.tests.Jca.assertSays;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import eccp.jce.WrappedKey;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.interfaces.ECKey;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.util.List;

import javax.crypto.KeyAgreement;

/** Wrapped keys on the card. test_wrapped_keys.py makes the files, and checks those made here. */
final class WrappedKeyTest {
    static final Path FILES = Path.of(System.getProperty("files"));

    /** Last, so that every other provider is offered each key first. */
    @BeforeAll
    static void install() {
        Security.addProvider(Jca.bouncyCastle());
        Security.addProvider(ECCP);
    }

    static String[] curves() {
        return System.getProperty("curves").split(",");
    }

    static List<String> everyCurve() {
        return Jca.cardCurves();
    }

    @ParameterizedTest
    @MethodSource("curves")
    void aNewKeySignsAndAgrees(String curve) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("WrappedEC");
        generator.initialize(new ECGenParameterSpec(curve));
        KeyPair own = save(generator.generateKeyPair(), curve);
        Provider outside = Jca.bouncyCastle();

        Signature signer = Signature.getInstance(ECDSA);
        signer.initSign(own.getPrivate());
        signer.update(MESSAGE);
        assertTrue(Jca.verify(outside, ECDSA, own.getPublic(), MESSAGE, signer.sign()));

        KeyPair peer = Jca.generate(outside, curve);
        assertArrayEquals(
                Jca.agree(outside, peer.getPrivate(), own.getPublic()),
                agree("ECDH", own.getPrivate(), peer.getPublic()));
    }

    @Test
    void aNewX25519KeyAgrees() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("WrappedX25519");
        generator.initialize(NamedParameterSpec.X25519);
        KeyPair own = save(generator.generateKeyPair(), "X25519");
        KeyPair peer = KeyPairGenerator.getInstance("X25519", SUN_EC).generateKeyPair();
        assertArrayEquals(
                agree("XDH", peer.getPrivate(), own.getPublic()),
                agree("XDH", own.getPrivate(), peer.getPublic()));
    }

    @Test
    void aGeneratorRefusesOtherCurves() throws Exception {
        for (String name : List.of("WrappedEC", "WrappedX25519", "WrappedEd25519")) {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(name);
            assertThrows(InvalidParameterException.class, () -> generator.initialize(448));
            assertThrows(
                    InvalidAlgorithmParameterException.class,
                    () -> generator.initialize(NamedParameterSpec.X448));
        }
    }

    @ParameterizedTest
    @MethodSource("everyCurve")
    void aFileGivesItsPublicKeyAndCurve(String curve) throws Exception {
        WrappedKey key = read(curve);
        assertArrayEquals(
                Files.readAllBytes(FILES.resolve(curve + ".spki")),
                key.getPublicKey().getEncoded());
        assertEquals(((ECKey) key.getPublicKey()).getParams(), ((ECKey) key).getParams());
        assertEquals(Files.readString(FILES.resolve(curve + ".pem")), key.toPem());
    }

    @Test
    void aSerializedKeyStillSigns() throws Exception {
        WrappedKey key = read("P-256");
        var bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(key);
        var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        var copy = (PrivateKey) in.readObject();
        assertEquals(key, copy);
        byte[] signature = Jca.sign(ECCP, ECDSA, copy, MESSAGE);
        assertTrue(Jca.verify(SUN_EC, ECDSA, key.getPublicKey(), MESSAGE, signature));
    }

    /** They share the key's native half, which neither the collector nor a new init may free. */
    @Test
    void aSignatureOutlivesItsKeyAndItsSiblings() throws Exception {
        WrappedKey key = read("P-256");
        PublicKey publicKey = key.getPublicKey();
        Signature signer = Signature.getInstance(ECDSA, ECCP);
        Signature sibling = Signature.getInstance(ECDSA, ECCP);
        signer.initSign(key);
        sibling.initSign(key);
        sibling.initSign(read("P-384"));
        key = null;
        System.gc();
        signer.update(MESSAGE);
        assertTrue(Jca.verify(SUN_EC, ECDSA, publicKey, MESSAGE, signer.sign()));
    }

    /** From JDK 22 on, the JDK asks for the curve through AsymmetricKey. */
    @Test
    void everyFormOfGetParamsAnswers() throws Exception {
        WrappedKey key = read("P-256");
        for (var method : key.getClass().getMethods()) {
            if (method.getName().equals("getParams")) {
                method.setAccessible(true);
                assertNotNull(method.invoke(key), method.toString());
            }
        }
    }

    @Test
    void noOtherProviderTakesIt() throws Exception {
        WrappedKey key = read("P-256");
        for (Provider other : List.of(SUN_EC, Jca.bouncyCastle())) {
            assertThrows(InvalidKeyException.class, () -> Jca.sign(other, ECDSA, key, MESSAGE));
        }
    }

    /** One that took it would save a key that nothing can read back. */
    @ParameterizedTest
    @ValueSource(strings = {"PKCS12", "JKS", "JCEKS"})
    void noStoreOfTheJdkTakesIt(String type) throws Exception {
        KeyStore.PrivateKeyEntry entry = WrappedKeyStoreTest.entry();
        Certificate[] chain = entry.getCertificateChain();
        KeyStore store = KeyStore.getInstance(type);
        store.load(null, null);
        assertThrows(
                Exception.class,
                () -> store.setKeyEntry("a", entry.getPrivateKey(), "secret".toCharArray(), chain));
        assertFalse(store.containsAlias("a"));
    }

    @ParameterizedTest
    @CsvSource({"foreign, another wrapping key", "forged, damaged", "derive-only, not permit"})
    void aRefusedSignatureNamesTheCause(String file, String cause) {
        Executable signing = () -> Jca.sign(ECCP, ECDSA, read(file), MESSAGE);
        assertSays(cause, SignatureException.class, signing);
    }

    @Test
    void aRefusedAgreementNamesTheCause() throws IOException {
        WrappedKey key = read("sign-only");
        Executable agreeing = () -> agree("ECDH", key, key.getPublicKey());
        assertSays("not permit", ProviderException.class, agreeing);
    }

    @Test
    void aFileMustHaveOneIntactKey() {
        String damaged = "corrupted.pem: line 1: the wrapped key is damaged";
        assertSays(damaged, IOException.class, () -> read("corrupted"));
        assertSays("holds 0 wrapped keys", IOException.class, () -> read("root"));
    }

    private static WrappedKey read(String name) throws IOException {
        return WrappedKey.read(FILES.resolve(name + ".pem"));
    }

    private static KeyPair save(KeyPair pair, String curve) throws IOException {
        WrappedKey key = assertInstanceOf(WrappedKey.class, pair.getPrivate());
        Files.writeString(FILES.resolve("made").resolve(curve), key.toPem());
        return pair;
    }

    private static byte[] agree(String algorithm, PrivateKey own, PublicKey peer) throws Exception {
        KeyAgreement agreement = KeyAgreement.getInstance(algorithm);
        agreement.init(own);
        agreement.doPhase(peer, true);
        return agreement.generateSecret();
    }
}
