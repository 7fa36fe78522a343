// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Limit;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.SignatureForm;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.pades.PAdESSignatureParameters;
import eu.europa.esig.dss.pades.signature.PAdESService;
import eu.europa.esig.dss.pades.validation.PAdESSignature;
import eu.europa.esig.dss.pades.validation.PDFDocumentAnalyzer;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;

/** A signature that is appended to a PDF. {@code appearance} is null for an invisible one. */
record Pades(PdfFile pdf, Appearance appearance, MemoryBudget.Share memory) implements Packaging {
    /** Each level adds an update, and so a copy. The result is then read back. */
    private static final int MEMORY_ABOVE_B = 3;

    @Override
    public Content sign(SigningKey key, Evidence evidence)
            throws IOException, GeneralSecurityException, Refusal {
        var parameters = parameters(evidence, key.digest());
        // The room that DSS leaves by default does not hold a long chain.
        int room = key.chain().stream().mapToInt(token -> token.getEncoded().length).sum();
        if (evidence.level().includes(Level.T)) {
            room += Limit.TIME_STAMP.bytes;
        }
        parameters.setContentSize(parameters.getContentSize() + room);
        if (appearance != null) {
            appearance.addTo(parameters, pdf, memory);
        }
        var document = new InMemoryDocument(pdf.content());
        return key.sign(service(evidence), parameters, document)::writeTo;
    }

    @Override
    public Content extend(Path signed, Evidence evidence) {
        var document = new InMemoryDocument(pdf.content());
        return service(evidence).extendDocument(document, parameters(evidence, STAMP_HASH))
                ::writeTo;
    }

    @Override
    public List<AdvancedSignature> signaturesIn(Path signed, Evidence evidence)
            throws IOException, Refusal {
        byte[] content = PdfFile.read(signed, memory).content();
        int length = pdf.content().length;
        if (content.length < length
                || !Arrays.equals(content, 0, length, pdf.content(), 0, length)) {
            throw new Refusal("it is another document");
        }
        var analyzer = new PDFDocumentAnalyzer(new InMemoryDocument(content));
        analyzer.setCertificateVerifier(evidence.verifier());
        return analyzer.getSignatures();
    }

    @Override
    public List<AdvancedSignature> added(List<AdvancedSignature> signatures) {
        return signatures.stream().filter(each -> offset(each) >= pdf.content().length).toList();
    }

    @Override
    public String remark() {
        return pdf.remark();
    }

    private static int offset(AdvancedSignature signature) {
        var dictionary = ((PAdESSignature) signature).getPdfSignatureDictionary();
        return dictionary.getByteRange().getFirstPartEnd();
    }

    private static PAdESSignatureParameters parameters(Evidence evidence, DigestAlgorithm hash) {
        var parameters = new PAdESSignatureParameters();
        evidence.configure(parameters, SignatureForm.PAdES, hash);
        parameters.getSignatureTimestampParameters().setContentSize(Limit.TIME_STAMP.bytes);
        parameters.getArchiveTimestampParameters().setContentSize(Limit.TIME_STAMP.bytes);
        return parameters;
    }

    private PAdESService service(Evidence evidence) {
        if (evidence.level().includes(Level.T)) {
            memory.reserveTimes(MEMORY_ABOVE_B);
        }
        var service = new PAdESService(evidence.verifier());
        service.setPdfObjFactory(new PdfUpdates(appearance));
        service.setTspSource(evidence.timeStamps());
        return service;
    }
}
