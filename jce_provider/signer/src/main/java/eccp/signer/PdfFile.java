// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import eccp.documents.Limit;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;
import eccp.documents.StrictPdfParser;

import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.pdmodel.interactive.digitalsignature.PDSignature;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A PDF that is known to be whole. DSS parses leniently, and would sign what is left of a truncated
 * file.
 *
 * @param leadingBytes how many came before the header. They are no part of the PDF, and are left
 *     out, since DSS neither signs nor validates a file that has any.
 */
record PdfFile(byte[] content, int leadingBytes) {
    private static final String HEADER = "%PDF-";
    private static final int HEADER_BYTES = "%PDF-1.7".length();
    private static final String END = "%%EOF";

    /** As far as viewers look for the header and the end. */
    private static final int VIEWER_RANGE = 1024;

    private static final int MAX_TRAILING_BYTES = 1 << 20;
    private static final Pattern UPDATE =
            Pattern.compile("\\d\\s+obj\\b|\\b(endobj|endstream|xref|startxref)\\b");

    /** The original, and the two results that DSS makes, each in a buffer that grows. */
    private static final int COPIES = 6;

    static PdfFile read(Path file, MemoryBudget.Share memory) throws IOException, Refusal {
        byte[] bytes = Limit.PDF.read(file, memory, COPIES);
        try {
            bytes = withEndInReach(bytes);
            int header = text(bytes, 0, VIEWER_RANGE + HEADER.length()).indexOf(HEADER);
            if (header < 0) {
                throw new IOException("it does not start with %PDF");
            }
            if (header == 0) {
                parse(bytes, memory);
                return new PdfFile(bytes, 0);
            }
            return new PdfFile(withoutLeadingBytes(bytes, header, memory), header);
        } catch (InvalidPasswordException e) {
            throw new Refusal("the PDF needs a password");
        } catch (StrictPdfParser.NoKeyException e) {
            throw new Refusal(e.getMessage() + "; sign a decrypted copy");
        } catch (IOException e) {
            throw new Refusal("damaged PDF: " + Refusal.explain(e));
        }
    }

    String remark() {
        String amount = leadingBytes + (leadingBytes == 1 ? " stray byte" : " stray bytes");
        return leadingBytes == 0 ? "" : ", without the " + amount + " before %PDF";
    }

    /** Bytes after the end are kept. If they hide it from PDFBox, it is repeated after them. */
    private static byte[] withEndInReach(byte[] pdf) throws IOException {
        String tail = text(pdf, Math.max(0, pdf.length - MAX_TRAILING_BYTES), pdf.length);
        int marker = tail.lastIndexOf(END);
        int pointer = tail.lastIndexOf("startxref", marker);
        if (pointer < 0) {
            throw new IOException("it does not end with startxref and " + END);
        }
        // What is left of such a file is the revision before, which parses well.
        if (UPDATE.matcher(tail).find(marker)) {
            throw new IOException("it is cut short after its last " + END);
        }
        if (tail.length() - pointer <= VIEWER_RANGE) {
            return pdf;
        }
        byte[] end = ("\n" + tail.substring(pointer, marker) + END + "\n").getBytes(ISO_8859_1);
        return ByteBuffer.allocate(pdf.length + end.length).put(pdf).put(end).array();
    }

    /** Offsets should count from the header, but some programs count from the start of the file. */
    private static byte[] withoutLeadingBytes(byte[] bytes, int header, MemoryBudget.Share memory)
            throws IOException, Refusal {
        byte[] pdf = Arrays.copyOfRange(bytes, header, bytes.length);
        boolean keepsSignatures;
        try {
            keepsSignatures =
                    parse(pdf, memory).stream().allMatch(range -> skipsSignatureValue(range, pdf));
        } catch (InvalidPasswordException | StrictPdfParser.NoKeyException encrypted) {
            throw encrypted;
        } catch (IOException offsetsMayCountFromStart) {
            System.arraycopy(bytes, header, bytes, 0, HEADER_BYTES);
            Arrays.fill(bytes, HEADER_BYTES, header + HEADER_BYTES, (byte) '\n');
            checkKeeps(parse(bytes, memory).isEmpty());
            return bytes;
        }
        checkKeeps(keepsSignatures);
        return pdf;
    }

    private static void checkKeeps(boolean keepsSignatures) throws Refusal {
        if (!keepsSignatures) {
            throw new Refusal("an earlier signature covers the stray bytes before %PDF");
        }
    }

    private static boolean skipsSignatureValue(int[] byteRange, byte[] pdf) {
        return byteRange.length > 1 && text(pdf, byteRange[1], byteRange[1] + 1).equals("<");
    }

    /** Gives the byte range of each signature that it has. */
    private static List<int[]> parse(byte[] pdf, MemoryBudget.Share memory)
            throws IOException, Refusal {
        try (PDDocument document = new StrictPdfParser(pdf, memory).parseAll()) {
            if (!document.getPages().iterator().hasNext()) {
                throw new Refusal("the PDF has no pages");
            }
            return document.getSignatureDictionaries().stream()
                    .map(PDSignature::getByteRange)
                    .toList();
        }
    }

    /** As much of that range as exists. */
    private static String text(byte[] bytes, int from, int to) {
        int length = Math.min(to, bytes.length) - from;
        return from < 0 || length <= 0 ? "" : new String(bytes, from, length, ISO_8859_1);
    }
}
