// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The ETSI signature formats, and which one a file gets. */
enum Format {
    PADES("PAdES", ""),
    XADES("XAdES", ""),
    DETACHED_XADES("detached XAdES", ".xades"),
    CADES("CAdES", ".p7s"),
    ASIC_E("ASiC-E", ".asice");

    /** By the values of {@code --format}. */
    static final Map<String, Format> NAMES =
            Map.of("pades", PADES, "xades", XADES, "cades", CADES, "asic-e", ASIC_E);

    final String title;

    /** What the signed file's name adds to the original's. */
    final String suffix;

    Format(String title, String suffix) {
        this.title = title;
        this.suffix = suffix;
    }

    /**
     * By name, not by content: a damaged PDF is to be reported, not signed as plain data. {@code
     * asked} is null without {@code --format}.
     */
    static Format toSign(Path file, Format asked, boolean detached) {
        boolean xml = endsWith(file, ".xml");
        if (asked == XADES || asked == null && xml) {
            return xml && !detached ? XADES : DETACHED_XADES;
        }
        if (asked != null) {
            return asked;
        }
        return endsWith(file, ".pdf") && !detached ? PADES : CADES;
    }

    /** That of a file that is already signed. */
    static Format ofSigned(Path file) throws Refusal {
        for (Format format : List.of(DETACHED_XADES, CADES, ASIC_E)) {
            if (endsWith(file, format.suffix)) {
                return format;
            }
        }
        Format format = toSign(file, null, false);
        if (format == CADES) {
            throw new Refusal("its name does not end in .pdf, .xml, .p7s, .xades or .asice");
        }
        return format;
    }

    boolean isDetached() {
        return this == CADES || this == DETACHED_XADES;
    }

    /** {@code original} is null for a container that is only to be extended. */
    Packaging open(Path original, Appearance appearance, MemoryBudget.Share memory)
            throws IOException, Refusal {
        return switch (this) {
            case PADES -> new Pades(PdfFile.read(original, memory), appearance, memory);
            case XADES -> new EnvelopedXades(original, memory);
            case DETACHED_XADES -> new DetachedXades(original, memory);
            case CADES -> new Cades(original, memory);
            case ASIC_E -> new AsicE(original, memory);
        };
    }

    private static boolean endsWith(Path file, String suffix) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(suffix);
    }
}
