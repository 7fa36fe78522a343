// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Limit;
import eccp.documents.Refusal;
import eccp.documents.Servers;
import eccp.documents.Trust;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.TimestampType;
import eu.europa.esig.dss.model.x509.CertificateToken;
import eu.europa.esig.dss.spi.DSSASN1Utils;
import eu.europa.esig.dss.spi.DSSSecurityProvider;
import eu.europa.esig.dss.spi.x509.tsp.TimestampToken;

import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cms.CMSException;
import org.bouncycastle.cms.jcajce.JcaSimpleSignerInfoVerifierBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.tsp.TSPException;
import org.bouncycastle.tsp.TimeStampRequest;
import org.bouncycastle.tsp.TimeStampRequestGenerator;
import org.bouncycastle.tsp.TimeStampResponse;
import org.bouncycastle.tsp.TimeStampToken;

import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** An RFC 3161 server. No stamp is used before it is checked. */
final class TimeStampServer {
    private static final int NONCE_BITS = 64;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** {@code path} leads from the server's certificate to a trusted one, if any is trusted. */
    record Stamp(byte[] encoded, List<CertificateToken> path) {}

    private final URI address;
    private final Servers servers;
    private final Trust trust;
    private final Map<CertificateToken, List<CertificateToken>> paths = new ConcurrentHashMap<>();

    TimeStampServer(URI address, Servers servers, Trust trust) {
        this.address = address;
        this.servers = servers;
        this.trust = trust;
    }

    Stamp stamp(DigestAlgorithm algorithm, byte[] digest) throws Refusal {
        var generator = new TimeStampRequestGenerator();
        generator.setCertReq(true);
        var oid = new ASN1ObjectIdentifier(algorithm.getOid());
        var request = generator.generate(oid, digest, new BigInteger(NONCE_BITS, RANDOM));
        String name = "the time-stamp server " + address + " ";
        try {
            return ask(request);
        } catch (Refusal e) {
            throw new Refusal(name + e.getMessage());
        } catch (IOException
                | TSPException
                | CMSException
                | RuntimeException
                | StackOverflowError e) {
            throw new Refusal(name + "sent an answer that is not a time stamp");
        }
    }

    private Stamp ask(TimeStampRequest request)
            throws Refusal, IOException, TSPException, CMSException {
        Instant asked = Instant.now();
        byte[] answer =
                servers.post(
                        address,
                        "application/timestamp-query",
                        request.getEncoded(),
                        Limit.TIME_STAMP);
        var response = new TimeStampResponse(answer);
        if (response.getTimeStampToken() == null) {
            String reason =
                    Objects.requireNonNullElse(response.getStatusString(), "no reason given");
            throw new Refusal("refused: " + reason);
        }
        try {
            response.validate(request);
        } catch (TSPException e) {
            throw new Refusal("sent the time stamp for another request: " + e.getMessage());
        }
        byte[] encoded = DSSASN1Utils.getDEREncoded(response.getTimeStampToken());
        var token = new TimestampToken(encoded, TimestampType.SIGNATURE_TIMESTAMP);
        Instant time = token.getGenerationTime().toInstant();
        if (time.isBefore(asked.minus(Servers.CLOCK_SKEW))
                || time.isAfter(Instant.now().plus(Servers.CLOCK_SKEW))) {
            throw new Refusal("says that it is " + time + "; its clock or this machine's is wrong");
        }
        return new Stamp(encoded, path(signerOf(token, response.getTimeStampToken()), token));
    }

    private static CertificateToken signerOf(TimestampToken token, TimeStampToken parsed)
            throws Refusal, IOException {
        for (CertificateToken certificate : token.getCertificates()) {
            var holder = new X509CertificateHolder(certificate.getEncoded());
            if (parsed.getSID().match(holder)) {
                try {
                    // The signature, the certificate's period, and that it is for time stamps.
                    parsed.validate(
                            new JcaSimpleSignerInfoVerifierBuilder()
                                    .setProvider(DSSSecurityProvider.getSecurityProvider())
                                    .build(certificate.getCertificate()));
                    return certificate;
                } catch (TSPException | OperatorCreationException e) {
                    throw new Refusal("sent a time stamp that is not valid: " + e.getMessage());
                }
            }
        }
        throw new Refusal("sent a time stamp without its certificate");
    }

    private List<CertificateToken> path(CertificateToken signer, TimestampToken token)
            throws Refusal {
        if (trust.isEmpty()) {
            return List.of();
        }
        if (!paths.containsKey(signer)) {
            try {
                paths.put(signer, trust.path(signer, token.getCertificates()));
            } catch (Refusal e) {
                throw new Refusal("is not trusted: " + e.getMessage());
            }
        }
        return paths.get(signer);
    }
}
