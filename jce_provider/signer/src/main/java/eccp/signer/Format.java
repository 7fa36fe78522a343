// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eu.europa.esig.dss.cades.CAdESSignatureParameters;
import eu.europa.esig.dss.cades.signature.CAdESService;
import eu.europa.esig.dss.enumerations.SignatureLevel;
import eu.europa.esig.dss.enumerations.SignaturePackaging;
import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.model.DigestDocument;
import eu.europa.esig.dss.model.FileDocument;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.pades.PAdESSignatureParameters;
import eu.europa.esig.dss.pades.signature.PAdESService;
import eu.europa.esig.dss.signature.AbstractSignatureParameters;
import eu.europa.esig.dss.signature.DocumentSignatureService;
import eu.europa.esig.dss.spi.validation.CommonCertificateVerifier;
import eu.europa.esig.dss.xades.XAdESSignatureParameters;
import eu.europa.esig.dss.xades.signature.XAdESService;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Locale;

/** The ETSI signature formats, each at baseline B. */
enum Format {
    PADES("PAdES", "") {
        @Override
        Signed sign(Path file, SigningKey key, MemoryBudget.Share memory)
                throws IOException, GeneralSecurityException, Refusal {
            PdfFile pdf = PdfFile.read(file, memory);
            var parameters = new PAdESSignatureParameters();
            parameters.setSignatureLevel(SignatureLevel.PAdES_BASELINE_B);
            // The room that DSS leaves by default does not hold a long chain.
            int chainBytes =
                    key.chain().stream().mapToInt(token -> token.getEncoded().length).sum();
            parameters.setContentSize(parameters.getContentSize() + chainBytes);
            var service = new PAdESService(offline());
            service.setPdfObjFactory(new PdfUpdates());
            var document = new InMemoryDocument(pdf.content(), file.getFileName().toString());
            return new Signed(signWith(service, parameters, document, key), pdf.remark());
        }
    },
    XADES("XAdES", "") {
        @Override
        Signed sign(Path file, SigningKey key, MemoryBudget.Share memory)
                throws IOException, GeneralSecurityException, Refusal {
            XmlFile xml = new XmlFile(file, key.digest(), memory);
            xml.checkVersion();
            var parameters = new XAdESSignatureParameters();
            parameters.setSignatureLevel(SignatureLevel.XAdES_BASELINE_B);
            parameters.setSignaturePackaging(SignaturePackaging.ENVELOPED);
            parameters.setReferences(List.of(xml.reference()));
            DSSDocument envelope =
                    signWith(new XAdESService(offline()), parameters, XmlFile.emptyEnvelope(), key);
            return new Signed(xml.withSignatureFrom(envelope), "");
        }
    },
    CADES("CAdES", ".p7s") {
        @Override
        Signed sign(Path file, SigningKey key, MemoryBudget.Share memory)
                throws IOException, GeneralSecurityException, Refusal {
            var parameters = new CAdESSignatureParameters();
            parameters.setSignatureLevel(SignatureLevel.CAdES_BASELINE_B);
            parameters.setSignaturePackaging(SignaturePackaging.DETACHED);
            // The digest alone. Given a file that is itself a signature, DSS would add a signer.
            byte[] digest = new FileDocument(file.toFile()).getDigestValue(key.digest());
            var document = new DigestDocument(key.digest(), digest, file.getFileName().toString());
            return new Signed(signWith(new CAdESService(offline()), parameters, document, key), "");
        }
    };

    /** {@code remark} follows the format's title in the document's line of progress. */
    record Signed(DSSDocument result, String remark) {}

    final String title;

    /** What the signed file's name adds to the original's. */
    final String suffix;

    Format(String title, String suffix) {
        this.title = title;
        this.suffix = suffix;
    }

    /** By name, not by content: a damaged PDF is to be reported, not signed as plain data. */
    static Format of(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (name.endsWith(".pdf")) {
            return PADES;
        }
        return name.endsWith(".xml") ? XADES : CADES;
    }

    abstract Signed sign(Path file, SigningKey key, MemoryBudget.Share memory)
            throws IOException, GeneralSecurityException, Refusal;

    private static <P extends AbstractSignatureParameters<?>> DSSDocument signWith(
            DocumentSignatureService<P, ?> service,
            P parameters,
            DSSDocument document,
            SigningKey key)
            throws GeneralSecurityException {
        parameters.setSigningCertificate(key.chain().get(0));
        parameters.setCertificateChain(key.chain());
        parameters.setDigestAlgorithm(key.digest());
        byte[] toBeSigned = service.getDataToSign(document, parameters).getBytes();
        return service.signDocument(document, parameters, key.sign(toBeSigned));
    }

    /** One that has no source to fetch certificates from, whatever addresses a document names. */
    private static CommonCertificateVerifier offline() {
        CommonCertificateVerifier verifier = new CommonCertificateVerifier();
        verifier.setAIASource(null);
        return verifier;
    }
}
