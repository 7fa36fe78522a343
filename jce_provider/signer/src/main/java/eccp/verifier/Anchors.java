// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eccp.documents.Certificates;
import eccp.documents.Limit;
import eccp.documents.Refusal;
import eccp.documents.XmlText;

import eu.europa.esig.dss.model.tsl.CertificateTrustTime;
import eu.europa.esig.dss.model.x509.CertificateToken;
import eu.europa.esig.dss.spi.tsl.TrustedListsCertificateSource;
import eu.europa.esig.dss.spi.x509.CommonTrustedCertificateSource;
import eu.europa.esig.dss.spi.x509.ListCertificateSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The trust anchors in files of certificates and in trusted lists. */
final class Anchors {
    private Anchors() {}

    static ListCertificateSource read(List<Path> files, List<Path> listSigners, Instant now)
            throws IOException, Refusal {
        var direct = new CommonTrustedCertificateSource();
        List<TrustedList> lists = new ArrayList<>();
        for (Path file : files) {
            byte[] content = Limit.TRUSTED_LIST.read(file);
            if (XmlText.isStartOfXml(Arrays.copyOf(content, Math.min(content.length, 64)))) {
                lists.add(TrustedList.parse(file, content));
            } else {
                Limit.CERTIFICATES.check(file, content.length);
                Certificates.parseSome(content, file).forEach(direct::addCertificate);
            }
        }
        var anchors = new ListCertificateSource(direct);
        if (!lists.isEmpty()) {
            anchors.add(fromLists(lists, listSigners, now));
        } else if (!listSigners.isEmpty()) {
            throw new Refusal("--list-signer needs a trusted list in --trust");
        }
        if (anchors.getNumberOfCertificates() == 0) {
            throw new Refusal(
                    "--trust holds no certificate; a list of lists needs its countries' too");
        }
        // DSS fills this list at first use, without a lock.
        anchors.getCertificates().forEach(CertificateToken::getKeyUsageBits);
        return anchors;
    }

    private static TrustedListsCertificateSource fromLists(
            List<TrustedList> lists, List<Path> signerFiles, Instant now)
            throws IOException, Refusal {
        List<CertificateToken> signers = new ArrayList<>();
        for (Path file : signerFiles) {
            signers.addAll(Certificates.read(file));
        }
        List<CertificateToken> named = List.copyOf(signers);
        Map<CertificateToken, List<CertificateTrustTime>> services = new HashMap<>();
        lists.sort(Comparator.comparing(list -> !list.isListOfLists()));
        for (TrustedList list : lists) {
            if (list.isListOfLists()) {
                signers.addAll(list.signersOfOtherLists(named, now));
            } else {
                list.addServices(services, signers, now);
            }
        }
        var source = new TrustedListsCertificateSource();
        source.setTrustTimeByCertificates(services);
        return source;
    }
}
