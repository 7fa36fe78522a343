// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Refusal;

import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.pkcs.Pfx;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.UnrecoverableKeyException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Opens PKCS#12 files. It takes two readers: JDK 17's refuses a passphrase with an accent and skips
 * a key that is not encrypted, and BouncyCastle's refuses an empty passphrase.
 */
final class Pkcs12 {
    /** The JDK's own limit on key derivation. Without one, a damaged count takes hours. */
    static final BigInteger MAX_ROUNDS = BigInteger.valueOf(5_000_000);

    static {
        System.setProperty("org.bouncycastle.pkcs12.max_it_count", MAX_ROUNDS.toString());
        System.setProperty("org.bouncycastle.pkcs12.ignore_useless_passwd", "true");
    }

    private Pkcs12() {}

    static KeyStore open(Path file, byte[] content, char[] passphrase)
            throws Refusal, GeneralSecurityException {
        try {
            return open(content, passphrase);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new Refusal(
                    e.getCause() instanceof UnrecoverableKeyException
                            ? "wrong passphrase for " + file
                            : file
                                    + " cannot be read as PKCS#12 (.p12, .pfx) or PEM: "
                                    + Refusal.explain(e));
        }
    }

    static List<String> keyAliases(KeyStore store) throws KeyStoreException {
        List<String> aliases = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            if (store.isKeyEntry(alias)) {
                aliases.add(alias);
            }
        }
        Collections.sort(aliases);
        return aliases;
    }

    private static KeyStore open(byte[] content, char[] passphrase)
            throws IOException, GeneralSecurityException {
        // Unlike the readers, this parser holds each length against the file's before it allocates.
        Pfx pfx;
        try (ASN1InputStream in = new ASN1InputStream(content)) {
            pfx = Pfx.getInstance(in.readObject());
        } catch (IOException | RuntimeException e) {
            throw new IOException("it is in another format, or cut short", e);
        }
        if (passphrase.length > 0) {
            return withBouncyCastle(content, passphrase);
        }
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(new ByteArrayInputStream(content), passphrase);
        if (!keyAliases(store).isEmpty()) {
            return store;
        }
        // The JDK has checked the MAC. One NUL derives the same keys as an empty passphrase.
        return withBouncyCastle(new Pfx(pfx.getAuthSafe(), null).getEncoded(), new char[1]);
    }

    private static KeyStore withBouncyCastle(byte[] content, char[] passphrase)
            throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12", new BouncyCastleProvider());
        // It dumps each entry that it has no use for, such as a secret key, on standard output.
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        try {
            store.load(new ByteArrayInputStream(content), passphrase);
        } finally {
            System.setOut(out);
        }
        return store;
    }
}
