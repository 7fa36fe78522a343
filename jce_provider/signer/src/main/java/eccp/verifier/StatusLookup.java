// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eccp.documents.Refusal;
import eccp.documents.Revocation;

import eu.europa.esig.dss.model.x509.CertificateToken;
import eu.europa.esig.dss.spi.validation.CommonCertificateVerifier;
import eu.europa.esig.dss.spi.validation.RevocationDataLoadingStrategy;
import eu.europa.esig.dss.spi.x509.revocation.RevocationToken;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Fetches revocation data for one document. DSS asks only for chains that lead to an anchor. */
final class StatusLookup extends RevocationDataLoadingStrategy {
    /** Why there is no status, by the certificate's id. */
    final Map<String, String> failures = new HashMap<>();

    private final Set<CertificateToken> withoutValidIssuer = new HashSet<>();
    private final Revocation revocation;
    private final CommonCertificateVerifier verifier;

    StatusLookup(Revocation revocation, CommonCertificateVerifier verifier) {
        this.revocation = revocation;
        this.verifier = verifier;
        // DSS consults the strategy only if it has some source.
        verifier.setOcspSource((certificate, issuer) -> null);
        verifier.setRevocationDataLoadingStrategyFactory(() -> this);
    }

    @Override
    public RevocationToken<?> getRevocationToken(
            CertificateToken certificate, CertificateToken issuer) {
        // DSS has checked the chain's signatures, but not who may issue, and so name addresses.
        if (!verifier.getTrustedCertSources().isTrusted(issuer)
                && (!issuer.isCA() || withoutValidIssuer.contains(issuer))) {
            withoutValidIssuer.add(certificate);
            return null;
        }
        if (failures.containsKey(certificate.getDSSIdAsString())) {
            return null;
        }
        try {
            return revocation.status(certificate, issuer, this::isAcceptableToken);
        } catch (Refusal e) {
            failures.put(certificate.getDSSIdAsString(), e.getMessage());
            return null;
        }
    }
}
