// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.jce.EccpProvider;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.EncryptionAlgorithm;
import eu.europa.esig.dss.enumerations.KeyUsageBit;
import eu.europa.esig.dss.enumerations.SignatureAlgorithm;
import eu.europa.esig.dss.model.SignatureValue;
import eu.europa.esig.dss.model.x509.CertificateToken;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.KeyStore;
import java.security.Provider;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPrivateKey;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Optional;

/**
 * An EC key and its certificates, from a PKCS#12 file. It signs through the ECCP provider alone.
 */
final class SigningKey {
    private static final Provider ECCP = new EccpProvider();

    /** The shortest curve that DSS's validation policy accepts, after ETSI TS 119 312. */
    private static final int ACCEPTED_BITS = 256;

    private final ECPrivateKey key;
    private final List<CertificateToken> chain;
    private final SignatureAlgorithm algorithm;

    private SigningKey(ECPrivateKey key, Certificate[] certificates) {
        this.key = key;
        chain =
                Arrays.stream(certificates)
                        .map(certificate -> new CertificateToken((X509Certificate) certificate))
                        .toList();
        algorithm =
                SignatureAlgorithm.getAlgorithm(EncryptionAlgorithm.ECDSA, digestAsStrongAs(key));
    }

    /** With a null alias, takes the file's only key. */
    static SigningKey load(Path file, char[] passphrase, String alias)
            throws Refusal, IOException, GeneralSecurityException {
        KeyStore store = Pkcs12.open(file, passphrase);
        String chosen = choose(file, store, alias);
        Key key = store.getKey(chosen, passphrase);
        if (!(key instanceof ECPrivateKey ecKey)) {
            throw new Refusal("the key in " + file + " is " + key.getAlgorithm() + ", not EC");
        }
        Certificate[] certificates = store.getCertificateChain(chosen);
        if (certificates == null) {
            throw new Refusal(file + " has no certificate for its key");
        }
        SigningKey loaded = new SigningKey(ecKey, certificates);
        try {
            loaded.checkAgainstCertificate(file);
        } catch (InvalidKeyException e) {
            throw new Refusal(file + " cannot be used: " + e.getMessage());
        }
        return loaded;
    }

    List<CertificateToken> chain() {
        return chain;
    }

    DigestAlgorithm digest() {
        return algorithm.getDigestAlgorithm();
    }

    Optional<String> weakness() {
        int bits = key.getParams().getCurve().getField().getFieldSize();
        if (bits >= ACCEPTED_BITS) {
            return Optional.empty();
        }
        return Optional.of(
                "Today's validators call a %d-bit key too weak; use P-256 or a larger curve."
                        .formatted(bits));
    }

    SignatureValue sign(byte[] data) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(algorithm.getJCEId(), ECCP);
        signature.initSign(key);
        signature.update(data);
        return new SignatureValue(algorithm, signature.sign());
    }

    /** What would fail every document fails once, before the first. */
    private void checkAgainstCertificate(Path file) throws Refusal, GeneralSecurityException {
        CertificateToken own = chain.get(0);
        if (!own.isValidOn(new Date())) {
            throw new Refusal(
                    "the certificate in "
                            + file
                            + " is valid only from "
                            + own.getNotBefore().toInstant()
                            + " to "
                            + own.getNotAfter().toInstant());
        }
        if (own.getCertificate().getKeyUsage() != null
                && !own.checkKeyUsage(KeyUsageBit.DIGITAL_SIGNATURE)
                && !own.checkKeyUsage(KeyUsageBit.NON_REPUDIATION)) {
            throw new Refusal(
                    "the certificate in "
                            + file
                            + " may not sign documents: its key usage has neither"
                            + " digitalSignature nor nonRepudiation");
        }
        byte[] signedNothing = sign(new byte[0]).getValue();
        Signature check = Signature.getInstance(algorithm.getJCEId(), ECCP);
        check.initVerify(own.getPublicKey());
        if (!check.verify(signedNothing)) {
            throw new Refusal("the certificate in " + file + " belongs to another key");
        }
    }

    private static String choose(Path file, KeyStore store, String alias)
            throws Refusal, GeneralSecurityException {
        List<String> keys = Pkcs12.keyAliases(store);
        if (keys.isEmpty()) {
            throw new Refusal(file + " holds no private key");
        }
        if (alias == null ? keys.size() > 1 : !store.isKeyEntry(alias)) {
            throw new Refusal("--alias must name one of the keys in " + file + ": " + keys);
        }
        return alias == null ? keys.get(0) : alias;
    }

    private static DigestAlgorithm digestAsStrongAs(ECPrivateKey key) {
        int bits = key.getParams().getOrder().bitLength();
        if (bits <= 256) {
            return DigestAlgorithm.SHA256;
        }
        return bits <= 384 ? DigestAlgorithm.SHA384 : DigestAlgorithm.SHA512;
    }
}
