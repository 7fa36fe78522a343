// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import eccp.jce.WrappedKey;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;

/** The two forms of one key, as identity.py's save_both_forms() wrote them. */
final class KeyFiles {
    private static final Path FOLDER = Path.of(System.getProperty("files"));

    private KeyFiles() {}

    static WrappedKey wrapped() throws IOException {
        return WrappedKey.read(FOLDER.resolve("wrapped.pem"));
    }

    static PrivateKey plain(String algorithm) throws IOException, GeneralSecurityException {
        byte[] pkcs8 = Files.readAllBytes(FOLDER.resolve("plain.der"));
        return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    }
}
