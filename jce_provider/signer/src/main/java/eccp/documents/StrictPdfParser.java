// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import org.apache.pdfbox.cos.COSArray;
import org.apache.pdfbox.cos.COSBase;
import org.apache.pdfbox.cos.COSDictionary;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.cos.COSObjectKey;
import org.apache.pdfbox.cos.COSStream;
import org.apache.pdfbox.filter.FilterFactory;
import org.apache.pdfbox.io.RandomAccessReadBuffer;
import org.apache.pdfbox.pdfparser.PDFParser;
import org.apache.pdfbox.pdmodel.PDDocument;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Reads all of a PDF's objects, and repairs nothing. A file's size says little about theirs, since
 * they may be compressed, so it declares their memory as it goes.
 */
public final class StrictPdfParser extends PDFParser {
    // Upper bounds of memory: for an object, a cross-reference entry, and each decompressed byte.
    private static final int BYTES_PER_OBJECT = 160;
    private static final int BYTES_PER_ENTRY = 400;
    private static final int OBJECT_STREAM_GROWTH = 40;
    private static final int XREF_STREAM_GROWTH = 100;

    private final MemoryBudget.Share memory;
    private final Set<Long> objectStreams = new HashSet<>();

    /** The file is encrypted, and not with a password. */
    public static final class NoKeyException extends IOException {
        private static final long serialVersionUID = 1L;

        NoKeyException(String handler) {
            super(
                    "Adobe.PubSec".equals(handler)
                            ? "the PDF is encrypted to a certificate"
                            : "the PDF is encrypted with the security handler " + handler);
        }
    }

    public StrictPdfParser(byte[] pdf, MemoryBudget.Share memory) throws IOException {
        super(new RandomAccessReadBuffer(pdf));
        this.memory = memory;
    }

    /** PDFBox reads objects on demand, and then takes a damaged one for null. */
    public PDDocument parseAll() throws IOException {
        PDDocument parsed = parse(false);
        for (COSObjectKey key : List.copyOf(document.getXrefTable().keySet())) {
            dereferenceCOSObject(document.getObjectFromPool(key));
        }
        return parsed;
    }

    @Override
    protected void prepareDecryption() throws IOException {
        COSDictionary encryption = document.getEncryptionDictionary();
        String handler = encryption == null ? null : encryption.getNameAsString(COSName.FILTER);
        if (handler != null && !handler.equals("Standard")) {
            throw new NoKeyException(handler);
        }
        super.prepareDecryption();
    }

    /** Called for each entry of a cross-reference table. */
    @Override
    protected String readLine() throws IOException {
        memory.add(BYTES_PER_ENTRY);
        return super.readLine();
    }

    @Override
    protected COSBase parseDirObject() throws IOException {
        memory.add(BYTES_PER_OBJECT);
        return super.parseDirObject();
    }

    @Override
    protected COSStream parseCOSStream(COSDictionary dictionary) throws IOException {
        COSStream stream = super.parseCOSStream(dictionary);
        // Until there is a trailer, only cross-reference streams are read, whatever their /Type.
        if (document.getTrailer() == null) {
            declare(stream, XREF_STREAM_GROWTH);
        }
        return stream;
    }

    @Override
    protected COSBase parseObjectStreamObject(long container, COSObjectKey key) throws IOException {
        if (objectStreams.add(container)
                && document.getObjectFromPool(getObjectKey(container, 0)).getObject()
                        instanceof COSStream stream) {
            declare(stream, OBJECT_STREAM_GROWTH);
        }
        return super.parseObjectStreamObject(container, key);
    }

    /** Decompresses it as far as memory allows. PDFBox would do so without any bound. */
    private void declare(COSStream stream, long growth) throws IOException {
        List<? extends COSBase> filters =
                stream.getFilters() instanceof COSArray several
                        ? several.toList()
                        : stream.getFilters() instanceof COSName one ? List.of(one) : List.of();
        if (filters.isEmpty()) {
            memory.add(growth * stream.getLength());
        }
        try (InputStream raw = stream.createRawInputStream()) {
            InputStream encoded = raw;
            for (int i = 0; i < filters.size() && filters.get(i) instanceof COSName name; i++) {
                ByteArrayOutputStream decoded = declaringBuffer(growth);
                FilterFactory.INSTANCE.getFilter(name).decode(encoded, decoded, stream, i);
                encoded = new ByteArrayInputStream(decoded.toByteArray());
            }
        }
    }

    private ByteArrayOutputStream declaringBuffer(long growth) {
        return new ByteArrayOutputStream() {
            @Override
            public void write(int oneByte) {
                memory.add(growth);
                super.write(oneByte);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                memory.add(growth * length);
                super.write(bytes, offset, length);
            }
        };
    }
}
