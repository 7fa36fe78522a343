// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static eccp.jce.Operation.SIGN;

import static java.nio.charset.StandardCharsets.UTF_8;

import eccp.documents.Refusal;
import eccp.documents.Terminal;
import eccp.jce.EccpProvider;
import eccp.jce.Health;
import eccp.jce.WrappedKey;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.KeyUsageBit;
import eu.europa.esig.dss.enumerations.SignatureAlgorithm;
import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.model.SignatureValue;
import eu.europa.esig.dss.model.x509.CertificateToken;
import eu.europa.esig.dss.signature.AbstractSignatureParameters;
import eu.europa.esig.dss.signature.DocumentSignatureService;
import eu.europa.esig.dss.spi.DSSSecurityProvider;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.ECKey;
import java.security.interfaces.RSAKey;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/**
 * A private key and its certificates. A key that is for the card goes through the ECCP provider
 * alone.
 */
final class SigningKey {
    static final Provider ECCP = new EccpProvider();

    private static final LongAdder OUTSIDE_ECCP = new LongAdder();
    private static final LongAdder IN_TOKEN = new LongAdder();

    /** Signed once, to see that the key is the certificate's. */
    private static final byte[] PROBE = "key check".getBytes(UTF_8);

    // The shortest keys that DSS's validation policy accepts, after ETSI TS 119 312.
    private static final int ACCEPTED_CURVE_BITS = 256;
    private static final int ACCEPTED_RSA_BITS = 1900;

    /** This process's signatures so far. */
    record Counts(long onCard, long inSoftware, long inToken) {
        static Counts now() {
            Health health = EccpProvider.health();
            return new Counts(
                    health.onCard().get(SIGN),
                    health.inSoftware().get(SIGN) + OUTSIDE_ECCP.sum(),
                    IN_TOKEN.sum());
        }
    }

    private final PrivateKey key;

    /** Null for a key from a file. */
    private final Provider token;

    private final List<CertificateToken> chain;
    private final Scheme scheme;
    private final boolean traced;
    private boolean signedOnCard;

    private SigningKey(
            PrivateKey key,
            Provider token,
            List<CertificateToken> chain,
            Scheme scheme,
            boolean traced) {
        this.key = key;
        this.token = token;
        this.chain = chain;
        this.scheme = scheme;
        this.traced = traced;
    }

    /** What would fail every document fails here, before the first. The files are for messages. */
    static SigningKey of(
            PrivateKey key,
            Provider token,
            Path keyFile,
            List<CertificateToken> chain,
            Path certificateFile)
            throws Refusal, GeneralSecurityException {
        // A token need not tell what kind of key it holds.
        PublicKey certified = chain.get(0).getPublicKey();
        Key described = token == null ? key : certified;
        Scheme scheme = Scheme.of(described, keyFile, certified, certificateFile);
        var loaded = new SigningKey(key, token, chain, scheme, false);
        String certificate = "the certificate in " + certificateFile;
        loaded.checkPeriod(certificate);
        loaded.checkUsage(certificate);
        loaded.checkCard();
        byte[] signedProbe;
        try {
            signedProbe = loaded.sign(PROBE);
        } catch (InvalidKeyException | SignatureException | ProviderException e) {
            throw new Refusal(keyFile + " cannot be used: " + e.getMessage());
        }
        if (!loaded.fitsCertificate(signedProbe)) {
            throw new Refusal(certificate + " belongs to another key");
        }
        return loaded;
    }

    /** With {@code traced}, it notes where it signs, for {@link #place}. */
    SigningKey forOneDocument(boolean traced) {
        return new SigningKey(key, token, chain, scheme, traced);
    }

    /** Where it signed, as the audit log names it. */
    String place() {
        return token != null ? "token" : signedOnCard ? "card" : "software";
    }

    /** Where the process has signed since then, such as "2 on the card, 1 in software". */
    String placesSince(Counts before) {
        Counts now = Counts.now();
        return token != null
                ? now.inToken() - before.inToken() + " in the token"
                : "%d on the card, %d in software"
                        .formatted(
                                now.onCard() - before.onCard(),
                                now.inSoftware() - before.inSoftware());
    }

    CertificateToken certificate() {
        return chain.get(0);
    }

    List<CertificateToken> chain() {
        return chain;
    }

    DigestAlgorithm digest() {
        return scheme.algorithm().getDigestAlgorithm();
    }

    Optional<String> weakness() {
        String tooWeak = "Today's validators call a %d-bit key too weak; use %s.";
        PublicKey own = certificate().getPublicKey();
        if (own instanceof ECKey ec) {
            int bits = ec.getParams().getCurve().getField().getFieldSize();
            if (bits < ACCEPTED_CURVE_BITS) {
                return Optional.of(tooWeak.formatted(bits, "P-256 or a larger curve"));
            }
        } else if (own instanceof RSAKey rsa && rsa.getModulus().bitLength() < ACCEPTED_RSA_BITS) {
            return Optional.of(
                    tooWeak.formatted(rsa.getModulus().bitLength(), "3072 bits or more"));
        }
        return Optional.empty();
    }

    <P extends AbstractSignatureParameters<?>> DSSDocument sign(
            DocumentSignatureService<P, ?> service, P parameters, DSSDocument document)
            throws GeneralSecurityException, Refusal {
        checkPeriod("the certificate");
        parameters.setSigningCertificate(certificate());
        parameters.setCertificateChain(chain);
        SignatureAlgorithm algorithm = scheme.algorithm();
        parameters.setEncryptionAlgorithm(algorithm.getEncryptionAlgorithm());
        parameters.setDigestAlgorithm(digest());
        byte[] toBeSigned = service.getDataToSign(document, parameters).getBytes();
        byte[] value = traced ? signAndTrace(toBeSigned) : sign(toBeSigned);
        return service.signDocument(document, parameters, new SignatureValue(algorithm, value));
    }

    /** One at a time, since only the process's counts tell a fallback from the card. */
    private byte[] signAndTrace(byte[] data) throws GeneralSecurityException {
        synchronized (SigningKey.class) {
            long before = Counts.now().inSoftware();
            byte[] value = sign(data);
            signedOnCard = Counts.now().inSoftware() == before;
            return value;
        }
    }

    private byte[] sign(byte[] data) throws GeneralSecurityException {
        Signature signature =
                scheme.newSignature(token != null ? token : isForCard() ? ECCP : null);
        signature.initSign(key);
        signature.update(data);
        byte[] value = signature.sign();
        if (signature.getProvider() != ECCP) {
            (token == null ? OUTSIDE_ECCP : IN_TOKEN).increment();
        }
        return value;
    }

    /** Even a provider that has not loaded gets keys on curves, and then says why it cannot sign. */
    private boolean isForCard() {
        Provider.Service service = ECCP.getService("Signature", scheme.jcaName());
        return !scheme.isRsa() || service != null && service.supportsParameter(key);
    }

    private void checkCard() throws Refusal {
        // A wrapped key never signs in software, and the probe's failure names the cause.
        if (token != null || key instanceof WrappedKey) {
            return;
        }
        if (!isForCard()) {
            Terminal.warn(
                    "Signing in software: a plain RSA key goes to the card only with"
                            + " ECCP_PLAIN_RSA=card, and only if the card takes such a key.");
            return;
        }
        Health health = EccpProvider.health();
        if (health.state() == Health.State.SOFTWARE) {
            Terminal.warn("Signing in software: " + health.trouble().orElseThrow());
        } else if (health.state() != Health.State.CARD) {
            throw new Refusal(health.trouble().orElseThrow());
        }
    }

    private void checkPeriod(String subject) throws Refusal {
        CertificateToken own = certificate();
        if (!own.isValidOn(new Date())) {
            throw new Refusal(
                    "%s is valid only from %s to %s"
                            .formatted(
                                    subject,
                                    own.getNotBefore().toInstant(),
                                    own.getNotAfter().toInstant()));
        }
    }

    private void checkUsage(String subject) throws Refusal {
        CertificateToken own = certificate();
        if (own.getCertificate().getKeyUsage() != null
                && !own.checkKeyUsage(KeyUsageBit.DIGITAL_SIGNATURE)
                && !own.checkKeyUsage(KeyUsageBit.NON_REPUDIATION)) {
            throw new Refusal(
                    subject
                            + " may not sign documents: its key usage has neither"
                            + " digitalSignature nor nonRepudiation");
        }
    }

    private boolean fitsCertificate(byte[] signedProbe) throws GeneralSecurityException {
        Signature check =
                scheme.newSignature(
                        token != null || scheme.isRsa()
                                ? DSSSecurityProvider.getSecurityProvider()
                                : ECCP);
        try {
            check.initVerify(certificate().getPublicKey());
            check.update(PROBE);
            return check.verify(signedProbe);
        } catch (InvalidKeyException | SignatureException anotherKind) {
            return false;
        }
    }
}
