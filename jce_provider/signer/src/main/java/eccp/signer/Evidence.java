// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Certificates;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;

import eu.europa.esig.dss.alert.StatusAlert;
import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.SignatureForm;
import eu.europa.esig.dss.model.TimestampBinary;
import eu.europa.esig.dss.model.TimestampParameters;
import eu.europa.esig.dss.model.x509.CertificateToken;
import eu.europa.esig.dss.signature.AbstractSignatureParameters;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;
import eu.europa.esig.dss.spi.validation.CertificateVerifier;
import eu.europa.esig.dss.spi.validation.CommonCertificateVerifier;
import eu.europa.esig.dss.spi.validation.RevocationDataLoadingStrategy;
import eu.europa.esig.dss.spi.validation.status.SignatureStatus;
import eu.europa.esig.dss.spi.validation.status.TokenStatus;
import eu.europa.esig.dss.spi.x509.revocation.RevocationToken;
import eu.europa.esig.dss.spi.x509.tsp.TSPSource;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The time stamps and revocation data for one document, as DSS asks for them.
 *
 * <p>The certificates in use now, the signer's and the time-stamp server's, must have a good
 * status. Those of earlier signatures may have expired or been revoked since their time stamps, so
 * DSS judges them, and only if those signatures are to be extended.
 */
final class Evidence {
    /** A CRL in a document: as DER and Base64, in each form that the document takes. */
    private static final int COPIES = 40;

    private final TrustServices services;
    private final MemoryBudget.Share memory;
    private final CommonCertificateVerifier verifier;
    private final Set<CertificateToken> inUse = new HashSet<>();
    private final Map<CertificateToken, RevocationToken<?>> statuses = new HashMap<>();
    private final Map<CertificateToken, String> failures = new HashMap<>();

    private Evidence(TrustServices services, MemoryBudget.Share memory) {
        this.services = services;
        this.memory = memory;
        verifier = services.trust().offlineVerifier();
        if (level().includes(Level.LT)) {
            // DSS consults the strategy only if it has some source.
            verifier.setOcspSource((certificate, issuer) -> null);
            verifier.setRevocationDataLoadingStrategyFactory(Lookup::new);
        }
    }

    static Evidence forSigning(
            TrustServices services, List<CertificateToken> signersPath, MemoryBudget.Share memory) {
        var evidence = new Evidence(services, memory);
        evidence.inUse.addAll(signersPath);
        // These would judge a PDF's earlier signatures too. The new one is checked when saved.
        CommonCertificateVerifier verifier = evidence.verifier;
        verifier.setAlertOnInvalidSignature(null);
        verifier.setAlertOnInvalidTimestamp(null);
        verifier.setAlertOnMissingRevocationData(null);
        verifier.setAlertOnRevokedCertificate(null);
        verifier.setAlertOnExpiredCertificate(null);
        verifier.setAlertOnNotYetValidCertificate(null);
        verifier.setAugmentationAlertOnHigherSignatureLevel(null);
        verifier.setAugmentationAlertOnSelfSignedCertificateChains(null);
        verifier.setAugmentationAlertOnSignatureWithoutCertificates(null);
        return evidence;
    }

    static Evidence forExtending(TrustServices services, MemoryBudget.Share memory) {
        var evidence = new Evidence(services, memory);
        CommonCertificateVerifier verifier = evidence.verifier;
        verifier.setAlertOnMissingRevocationData(refusal(evidence::whyMissing));
        verifier.setAlertOnRevokedCertificate(
                refusal(
                        each ->
                                Certificates.describe(each)
                                        + " was revoked before any time stamp"));
        verifier.setAlertOnExpiredCertificate(
                refusal(each -> Certificates.describe(each) + " expired before any time stamp"));
        return evidence;
    }

    Level level() {
        return services.level();
    }

    CertificateVerifier verifier() {
        return verifier;
    }

    /** Also has the time stamps use that hash. */
    void configure(
            AbstractSignatureParameters<?> parameters, SignatureForm form, DigestAlgorithm hash) {
        parameters.setSignatureLevel(level().in(form));
        ((TimestampParameters) parameters.getSignatureTimestampParameters())
                .setDigestAlgorithm(hash);
        ((TimestampParameters) parameters.getArchiveTimestampParameters()).setDigestAlgorithm(hash);
    }

    TSPSource timeStamps() {
        return (algorithm, digest) -> {
            try {
                TimeStampServer.Stamp stamp = services.timeStamps().stamp(algorithm, digest);
                inUse.addAll(stamp.path());
                return new TimestampBinary(stamp.encoded());
            } catch (Refusal e) {
                throw e.unchecked();
            }
        };
    }

    private final class Lookup extends RevocationDataLoadingStrategy {
        @Override
        public RevocationToken<?> getRevocationToken(
                CertificateToken certificate, CertificateToken issuer) {
            try {
                if (!statuses.containsKey(certificate) && !failures.containsKey(certificate)) {
                    statuses.put(certificate, fetch(certificate, issuer));
                }
            } catch (Refusal e) {
                if (inUse.contains(certificate)) {
                    throw e.unchecked();
                }
                failures.put(certificate, e.getMessage());
            }
            return statuses.get(certificate);
        }

        private RevocationToken<?> fetch(CertificateToken certificate, CertificateToken issuer)
                throws Refusal {
            // DSS has checked the chain's signatures, but not who may issue, and so name addresses.
            if (!services.trust().isAnchor(issuer)
                    && (!issuer.isCA() || failures.containsKey(issuer))) {
                throw new Refusal(Certificates.describe(certificate) + " has no valid issuer");
            }
            RevocationToken<?> status =
                    services.revocation().status(certificate, issuer, this::isAcceptableToken);
            if (inUse.contains(certificate) && status.getStatus().isRevoked()) {
                throw new Refusal(
                        "%s was revoked on %s, says %s"
                                .formatted(
                                        Certificates.describe(certificate),
                                        status.getRevocationDate().toInstant(),
                                        status.getSourceURL()));
            }
            memory.add((long) COPIES * status.getEncoded().length);
            return status;
        }
    }

    private String whyMissing(CertificateToken certificate) {
        return failures.getOrDefault(
                certificate, Certificates.describe(certificate) + " does not lead to --trust");
    }

    /** DSS's own messages name certificates by their hashes. */
    private static StatusAlert refusal(Function<CertificateToken, String> reason) {
        return status -> {
            Stream<CertificateToken> certificates = Stream.empty();
            if (status instanceof TokenStatus tokens) {
                certificates =
                        tokens.getRelatedTokens().stream()
                                .filter(CertificateToken.class::isInstance)
                                .map(CertificateToken.class::cast);
            } else if (status instanceof SignatureStatus signatures) {
                certificates =
                        signatures.getRelatedSignatures().stream()
                                .map(AdvancedSignature::getSigningCertificateToken);
            }
            String reasons = certificates.map(reason).sorted().collect(Collectors.joining("; "));
            throw new Refusal(reasons.isEmpty() ? status.getErrorString() : reasons).unchecked();
        };
    }
}
