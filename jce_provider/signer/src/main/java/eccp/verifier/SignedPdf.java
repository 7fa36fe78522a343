// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import eccp.documents.Limit;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;
import eccp.documents.StrictPdfParser;

import eu.europa.esig.dss.enumerations.SubIndication;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.pades.validation.ByteRange;
import eu.europa.esig.dss.pades.validation.PAdESSignature;
import eu.europa.esig.dss.pades.validation.PDFDocumentValidator;
import eu.europa.esig.dss.pdf.PdfCMSRevision;
import eu.europa.esig.dss.pdf.PdfDocumentReader;
import eu.europa.esig.dss.pdf.PdfSignatureRevision;
import eu.europa.esig.dss.pdf.modifications.DefaultPdfDifferencesFinder;
import eu.europa.esig.dss.pdf.modifications.PdfModification;
import eu.europa.esig.dss.pdf.pdfbox.PdfBoxNativeObjectFactory;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;
import eu.europa.esig.dss.validation.SignedDocumentValidator;

import org.apache.pdfbox.cos.COSDictionary;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.pdmodel.interactive.digitalsignature.PDSignature;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A PDF, with the revision that each of its signatures and time stamps covers. */
final class SignedPdf implements Signed {
    /** The file, and the revisions that DSS cuts from it. */
    private static final int COPIES = 4;

    private static final String END = "%%EOF";

    private final byte[] bytes;
    private final PDFDocumentValidator validator;

    /** Each revision's catalog, by its length. Empty if it is no PDF by itself. */
    private final TreeMap<Integer, Optional<COSDictionary>> catalogs = new TreeMap<>();

    private final int signatureCount;

    /** Whether a signature or time stamp reaches the last byte. */
    private boolean coversAll;

    SignedPdf(Path file, MemoryBudget.Share memory) throws IOException, Refusal {
        bytes = Limit.PDF.read(file, memory, COPIES);
        List<PDSignature> signatures;
        try {
            PDDocument whole = new StrictPdfParser(bytes, memory).parseAll();
            catalogs.put(bytes.length, Optional.of(catalogOf(whole)));
            signatures = whole.getSignatureDictionaries();
        } catch (InvalidPasswordException e) {
            throw new Refusal("the PDF needs a password");
        } catch (StrictPdfParser.NoKeyException e) {
            throw new Refusal(e.getMessage());
        } catch (IOException e) {
            throw new Refusal("damaged PDF: " + Refusal.explain(e));
        }
        signatureCount = signatures.size();
        Signed.checkCount(signatureCount, MAX_SIGNATURES, "signatures and time stamps");
        for (PDSignature signature : signatures) {
            int[] range = signature.getByteRange();
            int length = range.length == 4 ? range[2] + range[3] : 0;
            coversAll |= length == bytes.length;
            if (length > 0 && length < bytes.length && !catalogs.containsKey(length)) {
                catalogs.put(length, parseRevision(length, memory));
            }
        }
        validator = new PDFDocumentValidator(new InMemoryDocument(bytes));
        validator.setPdfObjFactory(withoutRendering());
    }

    private Optional<COSDictionary> parseRevision(int length, MemoryBudget.Share memory) {
        memory.add(length);
        try {
            byte[] revision = Arrays.copyOf(bytes, length);
            return Optional.of(catalogOf(new StrictPdfParser(revision, memory).parseAll()));
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    private static COSDictionary catalogOf(PDDocument document) {
        return document.getDocument().getTrailer().getCOSDictionary(COSName.ROOT);
    }

    /** DSS would draw a stranger's pages to compare them. {@link PdfChanges} is stricter. */
    private static PdfBoxNativeObjectFactory withoutRendering() {
        var differences =
                new DefaultPdfDifferencesFinder() {
                    @Override
                    public List<PdfModification> getAnnotationOverlaps(PdfDocumentReader reader) {
                        return List.of();
                    }
                };
        differences.setMaximalPagesAmountForVisualComparison(0);
        var factory = new PdfBoxNativeObjectFactory();
        factory.setPdfDifferencesFinder(differences);
        return factory;
    }

    @Override
    public List<SignedDocumentValidator> validators() {
        return signatureCount == 0 ? List.of() : List.of(validator);
    }

    @Override
    public Map<String, Finding> gaps(List<AdvancedSignature> signatures) throws Refusal {
        if (signatureCount == 0) {
            return Map.of();
        }
        List<PdfCMSRevision> revisions =
                validator.getRevisions().stream()
                        .filter(PdfCMSRevision.class::isInstance)
                        .map(PdfCMSRevision.class::cast)
                        .toList();
        // DSS passes over those.
        if (revisions.size() < signatureCount) {
            throw new Refusal("a signature or time stamp in it is damaged, or of an unknown kind");
        }
        List<Integer> signedLengths =
                revisions.stream()
                        .filter(PdfSignatureRevision.class::isInstance)
                        .map(SignedPdf::lengthOf)
                        .toList();
        Map<String, Finding> gaps = new HashMap<>();
        for (AdvancedSignature signature : signatures) {
            int length = lengthOf(((PAdESSignature) signature).getPdfRevision());
            changeAfter(length, signedLengths)
                    .map(change -> Finding.failed(SubIndication.FORMAT_FAILURE, change))
                    .ifPresent(gap -> gaps.put(signature.getId(), gap));
        }
        return gaps;
    }

    private static int lengthOf(PdfCMSRevision revision) {
        ByteRange range = revision.getByteRange();
        return range.getSecondPartStart() + range.getSecondPartEnd();
    }

    private Optional<String> changeAfter(int length, List<Integer> signedLengths) {
        if (length == bytes.length) {
            return Optional.empty();
        }
        Optional<COSDictionary> signed = catalogs.getOrDefault(length, Optional.empty());
        if (signed.isEmpty()) {
            return Optional.of("what it covers is not a whole PDF");
        }
        List<Integer> later = signedLengths.stream().filter(each -> each > length).toList();
        return new PdfChanges(later)
                .first(signed.get(), catalogs.lastEntry().getValue().orElseThrow())
                .map(key -> "the PDF was changed after signing, at /" + key)
                .or(this::strayEnd);
    }

    /** Only an update with validation data may follow the last signature or time stamp. */
    private Optional<String> strayEnd() {
        int end = bytes.length;
        while (end > END.length() && isSpace(bytes[end - 1])) {
            end--;
        }
        var covered = catalogs.lowerEntry(bytes.length);
        if (coversAll || covered.getKey() >= end) {
            return Optional.empty();
        }
        COSDictionary last = catalogs.lastEntry().getValue().orElseThrow();
        boolean isUpdate =
                new String(bytes, end - END.length(), END.length(), ISO_8859_1).equals(END)
                        && covered.getValue()
                                .filter(before -> PdfChanges.addsValidationData(before, last))
                                .isPresent();
        return isUpdate
                ? Optional.empty()
                : Optional.of("bytes were added to the PDF after signing");
    }

    private static boolean isSpace(byte character) {
        return character == '\n' || character == '\r' || character == ' ' || character == 0;
    }
}
