// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The largest input of each kind that is read into memory. */
public enum Limit {
    PDF("a PDF", 1 << 30),
    XML("an XML document", 128 << 20),
    KEY("a key file", 1 << 20),
    CERTIFICATES("a file of certificates", 4 << 20),
    SIGNATURE("a detached signature", 128 << 20),
    TRUSTED_LIST("a trusted list", 32 << 20),
    FONT("a font", 32 << 20),
    TIME_STAMP("a time stamp", 16 << 10),
    OCSP_RESPONSE("an OCSP response", 64 << 10),
    CRL("a CRL", 16 << 20),
    PASSPHRASE("a passphrase", 4 << 10);

    public final int bytes;
    private final String kind;

    Limit(String kind, int bytes) {
        this.kind = kind;
        this.bytes = bytes;
    }

    public void check(Object subject, long size) throws Refusal {
        if (size > bytes) {
            String amount = bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
            throw new Refusal(subject + " is larger than " + amount + ", the limit for " + kind);
        }
    }

    /** A file that an option names. It may be a pipe, or a device without an end. */
    public byte[] read(Path file) throws IOException, Refusal {
        InputStream in = Files.newInputStream(file);
        try (in) {
            byte[] content = in.readNBytes(bytes + 1);
            check(file, content.length);
            return content;
        } catch (IOException e) {
            throw new Refusal(file + " cannot be read: " + Refusal.explain(e));
        }
    }

    /** A whole regular file, once there is memory for as many {@code copies} of it. */
    public byte[] read(Path file, MemoryBudget.Share memory, int copies)
            throws IOException, Refusal {
        long size = Files.size(file);
        check("it", size);
        memory.add(copies * size);
        byte[] content = new byte[(int) size];
        try (InputStream in = Files.newInputStream(file)) {
            // In pieces, or the JDK would keep a native buffer of the file's size for each thread.
            int filled = 0;
            for (int count = 1; count > 0; filled += count) {
                count = in.readNBytes(content, filled, Math.min(content.length - filled, 1 << 16));
            }
            if (filled != size || in.read() != -1) {
                throw new Refusal("it changed while it was being read");
            }
        }
        return content;
    }
}
