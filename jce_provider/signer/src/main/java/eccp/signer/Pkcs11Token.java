// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Refusal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Provider;
import java.security.ProviderException;
import java.security.Security;

/** A smart card or hardware security module, through its maker's PKCS#11 module. */
record Pkcs11Token(Path module, Provider provider) {
    /** {@code slot} counts the module's slots from 0. */
    static Pkcs11Token in(Path module, int slot) throws Refusal {
        String path = module.toAbsolutePath().toString();
        if (!Files.isRegularFile(module)) {
            throw new Refusal("--token must name a PKCS#11 module, and " + module + " is no file");
        }
        if (path.matches("(?s).*[\"\\\\$\\p{Cc}].*")) {
            throw new Refusal("the path of --token cannot hold \", \\, $ or a control character");
        }
        if (slot < 0) {
            throw new Refusal("--slot must be at least 0");
        }
        Provider unconfigured = Security.getProvider("SunPKCS11");
        if (unconfigured == null) {
            throw new Refusal("--token needs a Java that has the module jdk.crypto.cryptoki");
        }
        String settings = "--name = token\nlibrary = \"" + path + "\"\nslotListIndex = " + slot;
        try {
            Provider provider = unconfigured.configure(settings);
            if (provider.getService("KeyStore", "PKCS11") == null) {
                throw new Refusal("slot " + slot + " of " + module + " has no token; see --slot");
            }
            return new Pkcs11Token(module, provider);
        } catch (ProviderException | IllegalArgumentException e) {
            throw new Refusal(module + " cannot be used: " + rootCause(e));
        }
    }

    /** It tries the PIN once, since a token locks itself after a few wrong ones. */
    KeyStore logIn(char[] pin) throws Refusal, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS11", provider);
        try {
            store.load(null, pin);
            return store;
        } catch (IOException | ProviderException e) {
            String cause = rootCause(e);
            throw new Refusal(
                    cause.matches("CKR_PIN_(INCORRECT|INVALID|LEN_RANGE)")
                            ? "wrong PIN for the token of " + module
                            : "the token of " + module + " cannot be opened: " + cause);
        }
    }

    /** Only that one has the module's own answer. */
    private static String rootCause(Throwable failure) {
        return failure.getCause() == null
                ? Refusal.explain(failure)
                : rootCause(failure.getCause());
    }
}
