// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.WrappedKeyTest.FILES;
import static eccp.tests.Jca.assertSays;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Collections;
import java.util.List;

import javax.crypto.spec.SecretKeySpec;

/** The key store and its file, which need no card. Text stands for bytes, as ISO 8859-1. */
final class WrappedKeyStoreTest {
    private static final String KEY = file("P-256");
    private static final String LEAF = file("leaf");
    private static final String ROOT = file("root");
    private static final String BYTE_ORDER_MARK = new String("\ufeff".getBytes(UTF_8), ISO_8859_1);
    private static final String REMARKS =
            "# Gr\u00fc\u00dfe\n-----BEGIN DH PARAMETERS-----\nAAAA\n-----END DH PARAMETERS-----\n";

    @BeforeAll
    static void install() {
        WrappedKeyTest.install();
    }

    static List<String> asUsersSaveIt() {
        return List.of(
                LEAF + ROOT + KEY,
                LEAF + KEY + ROOT,
                (KEY + LEAF + ROOT).replace("\n", "\r\n"),
                (KEY + LEAF + ROOT).replace("\n", " \n  ").strip(),
                BYTE_ORDER_MARK + KEY + BYTE_ORDER_MARK + LEAF + ROOT,
                REMARKS + KEY + "\nsubject=CN = leaf\n" + LEAF + REMARKS + ROOT + "the end");
    }

    @ParameterizedTest
    @MethodSource
    void asUsersSaveIt(String text) throws Exception {
        for (KeyStore store : List.of(load(text), load(stored(load(text))))) {
            assertEquals(List.of("mykey"), Collections.list(store.aliases()));
            assertEquals(entry().getPrivateKey(), store.getKey("mykey", "any".toCharArray()));
            Certificate[] chain = {certificate(LEAF), certificate(ROOT)};
            assertArrayEquals(chain, store.getCertificateChain("mykey"));
        }
    }

    static List<Arguments> aBadFileIsRefused() {
        return List.of(
                arguments(KEY + file("plain"), "private key is not wrapped"),
                arguments(KEY + file("P-384"), "second key needs a line"),
                arguments(KEY + ROOT + LEAF, "first certificate of mykey belongs to another key"),
                arguments(LEAF + ROOT, "2 certificates and no wrapped key"),
                arguments("# alias: a\n" + LEAF + "# alias: A\n" + ROOT, "two entries have"),
                arguments("# alias: a\n# alias: b\n" + KEY, "a has no wrapped key"),
                arguments("# alias:\n" + KEY, "line 1: this alias is empty"),
                arguments("# alias: \u00fc\n" + KEY, "not UTF-8"),
                arguments("\n\n" + KEY.substring(0, 100) + "\n" + LEAF, "line 3: this PEM block"),
                arguments(LEAF + KEY.substring(40), "damaged or cut short"),
                arguments(LEAF.strip() + KEY, "damaged or cut short"),
                arguments(KEY.replaceFirst("\n", "\n*"), "not Base64"),
                arguments(KEY + LEAF.replaceFirst("\n.*", ""), "certificate cannot be read"),
                arguments(new String(KEY.getBytes(UTF_16), ISO_8859_1), "UTF-16"),
                arguments("a letter\n", "no wrapped key and no certificate"));
    }

    @ParameterizedTest
    @MethodSource
    void aBadFileIsRefused(String text, String cause) {
        assertSays(cause, IOException.class, () -> load(text));
    }

    @Test
    void storingLosesNothing() throws Exception {
        String first = "# alias: first\n" + (LEAF + REMARKS + KEY).replace("\n", "\r\n");
        String bare = "# alias: bare\n" + file("P-384");
        String text = "# ours\n" + first + bare + "# alias: root\n" + ROOT + "# the end\n";
        KeyStore store = load(text);
        assertEquals(text, stored(store));
        assertNull(store.getCertificateChain("bare"));

        store.setEntry("first", entry(), null);
        store.deleteEntry("root");
        String changed = "# alias: first\n" + REMARKS.replace("\n", "\r\n") + KEY + LEAF;
        assertEquals("# ours\n# the end\n" + changed + bare, stored(store));
    }

    @Test
    void keysGoAheadOfTrustedCertificates() throws Exception {
        KeyStore store = load("");
        store.setCertificateEntry("root", certificate(ROOT));
        store.setEntry("server", entry(), null);
        assertEquals("# alias: server\n" + KEY + LEAF + "# alias: root\n" + ROOT, stored(store));
        assertEquals("root", store.getCertificateAlias(certificate(ROOT)));
        assertTrue(store.isCertificateEntry("root") && !store.isCertificateEntry("server"));
    }

    /** In UTF-8, this alias has the byte that ISO 8859-1 reads as the end of a line. */
    @Test
    void anAliasKeepsItsSpellingAndMatchesInAnyCase() throws Exception {
        KeyStore store = load("");
        store.setEntry("\u00c5sa's key", entry(), null);
        KeyStore again = load(stored(store));
        assertEquals(List.of("\u00c5sa's key"), Collections.list(again.aliases()));
        assertTrue(again.isKeyEntry("\u00e5SA'S KEY"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " a", "a\n# alias: b", "\ud800", "a\ufeff"})
    void anAliasThatWouldNotComeBackIsRefused(String alias) {
        assertSays("alias", KeyStoreException.class, () -> load("").setEntry(alias, entry(), null));
    }

    @Test
    void onlyAWrappedKeyWithItsOwnCertificateGoesIn() throws Exception {
        KeyStore store = load(KEY + LEAF);
        String before = stored(store);
        Certificate[] root = {certificate(ROOT)};
        Key plain = Jca.generate(Jca.SUN_EC, "secp256r1").getPrivate();
        Class<KeyStoreException> refusal = KeyStoreException.class;
        for (Key key : List.of(plain, new SecretKeySpec(new byte[16], "AES"))) {
            assertSays("only wrapped", refusal, () -> store.setKeyEntry("mykey", key, null, root));
        }
        assertSays("only wrapped", refusal, () -> store.setKeyEntry("mykey", new byte[1], root));
        Key wrapped = entry().getPrivateKey();
        assertSays("another key", refusal, () -> store.setKeyEntry("mykey", wrapped, null, root));
        assertSays("is a key", refusal, () -> store.setCertificateEntry("mykey", root[0]));
        assertEquals(before, stored(store));
    }

    @Test
    void itsFilesAreRecognisedAndNoOthers(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("store");
        for (String text : List.of(LEAF + KEY, stored(load(ROOT)), stored(load("")))) {
            Files.writeString(file, text);
            assertEquals("ECCP", KeyStore.getInstance(file.toFile(), (char[]) null).getType());
        }
        Files.writeString(file, LEAF + file("plain"));
        assertThrows(
                KeyStoreException.class, () -> KeyStore.getInstance(file.toFile(), (char[]) null));

        KeyStore refilled = load(stored(load("")));
        refilled.setEntry("server", entry(), null);
        assertFalse(stored(refilled).contains("empty"));
    }

    static KeyStore.PrivateKeyEntry entry() throws Exception {
        return (KeyStore.PrivateKeyEntry) load(KEY + LEAF).getEntry("mykey", null);
    }

    private static Certificate certificate(String pem) throws Exception {
        return CertificateFactory.getInstance("X.509").generateCertificate(stream(pem));
    }

    private static KeyStore load(String text) throws Exception {
        KeyStore store = KeyStore.getInstance("ECCP", Jca.ECCP);
        store.load(stream(text), null);
        return store;
    }

    private static ByteArrayInputStream stream(String text) {
        return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    }

    private static String stored(KeyStore store) throws Exception {
        var bytes = new ByteArrayOutputStream();
        store.store(bytes, null);
        return bytes.toString(ISO_8859_1);
    }

    private static String file(String name) {
        try {
            return Files.readString(FILES.resolve(name + ".pem"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
