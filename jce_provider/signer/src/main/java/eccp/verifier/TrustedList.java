// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import static eccp.documents.XmlNodes.signatureParts;

import eccp.documents.Dss;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;
import eccp.documents.XmlNodes;

import eu.europa.esig.dss.enumerations.Indication;
import eu.europa.esig.dss.enumerations.SubIndication;
import eu.europa.esig.dss.model.tsl.CertificateTrustTime;
import eu.europa.esig.dss.model.tsl.TrustService;
import eu.europa.esig.dss.model.tsl.TrustServiceProvider;
import eu.europa.esig.dss.model.x509.CertificateToken;
import eu.europa.esig.dss.spi.x509.CommonCertificateSource;
import eu.europa.esig.dss.tsl.function.GrantedOrRecognizedAtNationalLevelTrustAnchorPeriodPredicate;
import eu.europa.esig.dss.tsl.parsing.AbstractParsingResult;
import eu.europa.esig.dss.tsl.parsing.LOTLParsingTask;
import eu.europa.esig.dss.tsl.parsing.TLParsingTask;
import eu.europa.esig.dss.tsl.source.LOTLSource;
import eu.europa.esig.dss.tsl.source.TLSource;
import eu.europa.esig.dss.tsl.validation.TLValidatorTask;
import eu.europa.esig.dss.tsl.validation.ValidationResult;

import org.w3c.dom.Element;
import org.w3c.dom.Node;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An EU trusted list (ETSI TS 119 612). It gives nothing until its signature is found good. */
record TrustedList(Path file, SignedXml xml) {
    private static final String NAMESPACE = "http://uri.etsi.org/02231/v2#";

    /** The services that issue certificates, time stamps or statuses. */
    private static final String ANCHOR_TYPES = ".*/Svctype/(CA/|NationalRootCA|TSA|Certstatus/).*";

    static TrustedList parse(Path file, byte[] content) throws Refusal {
        SignedXml xml;
        try {
            xml = new MemoryBudget().run(memory -> SignedXml.parse(content, List.of(), memory));
        } catch (Exception e) {
            throw new Refusal(file + " cannot be read as a trusted list: " + Refusal.explain(e));
        }
        if (xml.root().getElementsByTagNameNS(NAMESPACE, "SchemeInformation").getLength() == 0) {
            throw new Refusal(file + " is XML, but not a trusted list");
        }
        return new TrustedList(file, xml);
    }

    boolean isListOfLists() {
        Node type = xml.root().getElementsByTagNameNS(NAMESPACE, "TSLType").item(0);
        return type != null && type.getTextContent().strip().endsWith("listofthelists");
    }

    List<CertificateToken> signersOfOtherLists(List<CertificateToken> signers, Instant now)
            throws Refusal {
        checkSignature(signers);
        var list = new LOTLParsingTask(xml.file(), new LOTLSource()).get();
        checkCurrent(list, now);
        return list.getTlPointers().stream()
                .flatMap(pointer -> pointer.getSdiCertificates().stream())
                .toList();
    }

    /** Each with the periods in which it was granted or recognised. */
    void addServices(
            Map<CertificateToken, List<CertificateTrustTime>> services,
            List<CertificateToken> signers,
            Instant now)
            throws Refusal {
        checkSignature(signers);
        var list = new TLParsingTask(xml.file(), new TLSource()).get();
        checkCurrent(list, now);
        for (TrustServiceProvider provider : list.getTrustServiceProviders()) {
            provider.getServices().forEach(service -> add(service, services));
        }
    }

    private static void add(
            TrustService service, Map<CertificateToken, List<CertificateTrustTime>> services) {
        var granted = new GrantedOrRecognizedAtNationalLevelTrustAnchorPeriodPredicate();
        for (var period : service.getStatusAndInformationExtensions()) {
            if (granted.test(period) && String.valueOf(period.getType()).matches(ANCHOR_TYPES)) {
                var time = new CertificateTrustTime(period.getStartDate(), period.getEndDate());
                for (CertificateToken certificate : service.getCertificates()) {
                    services.computeIfAbsent(certificate, key -> new ArrayList<>()).add(time);
                }
            }
        }
    }

    private void checkSignature(List<CertificateToken> signers) throws Refusal {
        if (signers.isEmpty()) {
            throw refusal("needs --list-signer FILE, with the certificate that signs it");
        }
        List<Element> signatures = signatureParts(xml.root(), "Signature");
        if (signatures.size() != 1
                || signatureParts(signatures.get(0), "SignedInfo").stream()
                        .limit(1)
                        .flatMap(info -> signatureParts(info, "Reference").stream())
                        .noneMatch(XmlNodes::namesRoot)) {
            throw refusal("does not have one signature that covers all of it");
        }
        var expected = new CommonCertificateSource();
        signers.forEach(expected::addCertificate);
        ValidationResult result = new TLValidatorTask(xml.file(), expected).get();
        Dss.checkVerificationsRan();
        if (result.getSubIndication() == SubIndication.HASH_FAILURE) {
            throw refusal("was changed after it was signed");
        } else if (!signers.contains(result.getSigningCertificate())) {
            throw refusal("is not signed by a certificate of --list-signer or a list of lists");
        } else if (result.getIndication() != Indication.TOTAL_PASSED) {
            throw refusal("has no valid XAdES signature of level B: " + result.getSubIndication());
        }
    }

    private void checkCurrent(AbstractParsingResult list, Instant now) throws Refusal {
        if (list.getNextUpdateDate() == null) {
            throw refusal("is closed: it names no next update");
        }
        Instant end = list.getNextUpdateDate().toInstant();
        if (end.isBefore(now)) {
            throw refusal("has been out of date since " + end + "; get the current one");
        }
    }

    private Refusal refusal(String predicate) {
        return new Refusal("the trusted list " + file + " " + predicate);
    }
}
