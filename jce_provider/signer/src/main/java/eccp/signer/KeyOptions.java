// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Certificates;
import eccp.documents.Limit;
import eccp.documents.Refusal;

import eu.europa.esig.dss.model.x509.CertificateToken;

import picocli.CommandLine.Option;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The options that name the key and its certificates. */
final class KeyOptions {
    @Option(
            names = "--key",
            paramLabel = "FILE",
            description = "A PKCS#12 or PEM file with an EC, RSA or Ed25519 key.")
    private Path keyFile;

    @Option(
            names = "--certificate",
            paramLabel = "FILE",
            description =
                    "The key's certificate and then its issuers', in PEM or DER. Default: those in"
                            + " the key's file.")
    private Path certificateFile;

    @Option(
            names = "--passphrase-file",
            paramLabel = "FILE",
            description = "Its first line is the key's passphrase. Default: ask on the terminal.")
    private Path passphraseFile;

    @Option(
            names = "--alias",
            paramLabel = "NAME",
            description = "The key, if a PKCS#12 file has several.")
    private String alias;

    /** Wiped once the key is loaded. Null until a key needs it. */
    private char[] passphrase;

    SigningKey load() throws Refusal, IOException, GeneralSecurityException {
        if (keyFile == null) {
            throw new Refusal("give --key FILE to sign, or --extend");
        }
        byte[] content = Limit.KEY.read(keyFile);
        try {
            return Certificates.isPem(content) ? fromPem(content) : fromPkcs12(content);
        } finally {
            Arrays.fill(content, (byte) 0);
            if (passphrase != null) {
                Arrays.fill(passphrase, '\0');
            }
        }
    }

    private SigningKey fromPem(byte[] content)
            throws Refusal, IOException, GeneralSecurityException {
        PrivateKey key = PemKey.read(keyFile, content, this::passphrase);
        return withCertificates(key, Certificates.parse(content, keyFile));
    }

    private SigningKey fromPkcs12(byte[] content)
            throws Refusal, IOException, GeneralSecurityException {
        KeyStore store = Pkcs12.open(keyFile, content, passphrase());
        String chosen = choose(store);
        if (!(store.getKey(chosen, passphrase) instanceof PrivateKey key)) {
            throw new Refusal(chosen + " in " + keyFile + " is not a private key");
        }
        List<CertificateToken> chain =
                Stream.ofNullable(store.getCertificateChain(chosen))
                        .flatMap(Arrays::stream)
                        .map(certificate -> new CertificateToken((X509Certificate) certificate))
                        .toList();
        return withCertificates(key, chain);
    }

    private SigningKey withCertificates(PrivateKey key, List<CertificateToken> inKeyFile)
            throws Refusal, IOException, GeneralSecurityException {
        if (certificateFile != null) {
            return SigningKey.of(key, keyFile, Certificates.read(certificateFile), certificateFile);
        }
        if (inKeyFile.isEmpty()) {
            throw new Refusal(keyFile + " has no certificate for its key; give --certificate FILE");
        }
        return SigningKey.of(key, keyFile, inKeyFile, keyFile);
    }

    private String choose(KeyStore store) throws Refusal, GeneralSecurityException {
        List<String> keys = Pkcs12.keyAliases(store);
        if (keys.isEmpty()) {
            throw new Refusal(keyFile + " holds no private key");
        }
        if (alias == null ? keys.size() > 1 : !store.isKeyEntry(alias)) {
            throw new Refusal("--alias must name one of the keys in " + keyFile + ": " + keys);
        }
        return alias == null ? keys.get(0) : alias;
    }

    private char[] passphrase() throws IOException, Refusal {
        passphrase =
                passphraseFile != null ? Passphrase.read(passphraseFile) : Passphrase.ask(keyFile);
        return passphrase;
    }
}
