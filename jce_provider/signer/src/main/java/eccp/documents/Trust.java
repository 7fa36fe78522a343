// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import eu.europa.esig.dss.model.x509.CertificateToken;
import eu.europa.esig.dss.spi.DSSSecurityProvider;
import eu.europa.esig.dss.spi.validation.CommonCertificateVerifier;
import eu.europa.esig.dss.spi.x509.CommonTrustedCertificateSource;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathBuilder;
import java.security.cert.CertStore;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The certificates that the user trusts. Any of them ends a path, whether a root or not. */
public final class Trust {
    private final CommonTrustedCertificateSource anchors = new CommonTrustedCertificateSource();

    public Trust(List<Path> files) throws IOException, Refusal {
        for (Path file : files) {
            for (CertificateToken certificate : Certificates.read(file)) {
                certificate.getKeyUsageBits(); // DSS fills this list at first use, without a lock
                anchors.addCertificate(certificate);
            }
        }
    }

    public boolean isEmpty() {
        return anchors.getNumberOfCertificates() == 0;
    }

    public boolean isAnchor(CertificateToken certificate) {
        return anchors.isTrusted(certificate);
    }

    /** One that opens no address, whatever a document names, until it is given sources. */
    public CommonCertificateVerifier offlineVerifier() {
        var verifier = new CommonCertificateVerifier(true);
        verifier.setTrustedCertSources(anchors);
        return verifier;
    }

    /** The certificates of a path that is valid now (RFC 5280), without its anchor. */
    public List<CertificateToken> path(
            CertificateToken certificate, Collection<CertificateToken> intermediates)
            throws Refusal {
        if (isAnchor(certificate)) {
            return List.of();
        }
        try {
            var target = new X509CertSelector();
            target.setCertificate(certificate.getCertificate());
            Set<TrustAnchor> ends =
                    anchors.getCertificates().stream()
                            .map(anchor -> new TrustAnchor(anchor.getCertificate(), null))
                            .collect(Collectors.toSet());
            var parameters = new PKIXBuilderParameters(ends, target);
            parameters.setRevocationEnabled(false);
            List<X509Certificate> pool =
                    Stream.concat(Stream.of(certificate), intermediates.stream())
                            .map(CertificateToken::getCertificate)
                            .toList();
            parameters.addCertStore(
                    CertStore.getInstance("Collection", new CollectionCertStoreParameters(pool)));
            // BouncyCastle's, since the JDK cannot verify on the Brainpool curves.
            return CertPathBuilder.getInstance("PKIX", DSSSecurityProvider.getSecurityProvider())
                    .build(parameters)
                    .getCertPath()
                    .getCertificates()
                    .stream()
                    .map(each -> new CertificateToken((X509Certificate) each))
                    .toList();
        } catch (GeneralSecurityException e) {
            throw new Refusal(
                    "no valid path leads from %s, issued by %s, to a certificate of --trust"
                            .formatted(
                                    Certificates.describe(certificate),
                                    certificate.getIssuer().getRFC2253()));
        }
    }
}
