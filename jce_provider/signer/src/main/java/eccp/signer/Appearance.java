// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.lang.Character.UnicodeScript.ARMENIAN;
import static java.lang.Character.UnicodeScript.COMMON;
import static java.lang.Character.UnicodeScript.CYRILLIC;
import static java.lang.Character.UnicodeScript.GEORGIAN;
import static java.lang.Character.UnicodeScript.GREEK;
import static java.lang.Character.UnicodeScript.HAN;
import static java.lang.Character.UnicodeScript.HANGUL;
import static java.lang.Character.UnicodeScript.HIRAGANA;
import static java.lang.Character.UnicodeScript.KATAKANA;
import static java.lang.Character.UnicodeScript.LATIN;

import eccp.documents.Limit;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;

import eu.europa.esig.dss.enumerations.TextWrapping;
import eu.europa.esig.dss.enumerations.VisualSignatureRotation;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.pades.DSSFileFont;
import eu.europa.esig.dss.pades.PAdESSignatureParameters;
import eu.europa.esig.dss.pades.SignatureFieldParameters;
import eu.europa.esig.dss.pades.SignatureImageParameters;
import eu.europa.esig.dss.pades.SignatureImageTextParameters;
import eu.europa.esig.dss.pdf.pdfbox.visible.PdfBoxSignatureDrawer;
import eu.europa.esig.dss.pdf.pdfbox.visible.defaultdrawer.DefaultPdfBoxVisibleSignatureDrawer;
import eu.europa.esig.dss.pdf.pdfbox.visible.nativedrawer.NativePdfBoxVisibleSignatureDrawer;

import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.common.PDRectangle;
import org.apache.pdfbox.pdmodel.font.PDType0Font;
import org.apache.pdfbox.pdmodel.interactive.annotation.PDAnnotationWidget;
import org.apache.pdfbox.pdmodel.interactive.form.PDSignatureField;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.text.Normalizer;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** A visible signature: the signer's name and the time, in a field or at a place. */
final class Appearance {
    /** Those whose glyphs stand side by side. PDFBox neither joins nor reorders any. */
    private static final Set<Character.UnicodeScript> UNSHAPED =
            Set.of(
                    COMMON, LATIN, GREEK, CYRILLIC, ARMENIAN, GEORGIAN, HAN, HIRAGANA, KATAKANA,
                    HANGUL);

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'").withZone(ZoneOffset.UTC);

    /** Not the two joiners, which are part of spelling in Persian and the scripts of India. */
    private static final Pattern UNPRINTABLE =
            Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}&&[^\\x{200C}\\x{200D}]]");

    private static final int DPI = 300;
    private static final int PADDING = 2;
    private static final int MIN_SIDE = 10;

    // Upper bounds of memory: for a font once parsed, and for the images of one square point.
    private static final int FONT_COPIES = 4;
    private static final int BYTES_PER_SQUARE_POINT = 256;

    private final SignatureFieldParameters box;
    private final String name;
    private final DSSFileFont font;
    private final int fontBytes;

    /** {@code fontFile} is null for DSS's own font. */
    Appearance(SignatureFieldParameters box, String name, Path fontFile)
            throws IOException, Refusal {
        this.box = box;
        this.name =
                UNPRINTABLE
                        .matcher(Normalizer.normalize(name, Normalizer.Form.NFC))
                        .replaceAll(" ");
        font =
                fontFile == null
                        ? DSSFileFont.initializeDefault()
                        : new DSSFileFont(new InMemoryDocument(Limit.FONT.read(fontFile)));
        font.setEmbedFontSubset(true);
        String subject = fontFile == null ? "the default font" : fontFile.toString();
        try (PDDocument scratch = new PDDocument();
                InputStream in = font.getInputStream()) {
            fontBytes = in.available();
            checkGlyphs(PDType0Font.load(scratch, in), subject);
        } catch (IOException | RuntimeException e) {
            throw new Refusal(subject + " is not a TrueType font that may be embedded");
        }
    }

    /**
     * Text where that reads right, and otherwise an image that Java shapes. Neither adds DSS's
     * output intent, which validators take for a change to what others have signed.
     */
    PdfBoxSignatureDrawer newDrawer() {
        if (needsShaping()) {
            return new DefaultPdfBoxVisibleSignatureDrawer() {
                @Override
                protected void checkColorSpace(PDDocument unchanged) {}
            };
        }
        return new NativePdfBoxVisibleSignatureDrawer() {
            @Override
            protected void checkColorSpace(PDDocument unchanged) {}
        };
    }

    void addTo(PAdESSignatureParameters parameters, PdfFile pdf, MemoryBudget.Share memory)
            throws IOException, Refusal {
        SignatureFieldParameters place;
        try (PDDocument document = Loader.loadPDF(pdf.content())) {
            place = box.getFieldId() == null ? onPage(document) : inField(document);
        }
        if (Math.min(place.getWidth(), place.getHeight()) < MIN_SIDE) {
            throw new Refusal(
                    "the signature's box must be at least " + MIN_SIDE + " points each way");
        }
        memory.add((long) FONT_COPIES * fontBytes);
        if (needsShaping()) {
            memory.add(
                    BYTES_PER_SQUARE_POINT * (long) (int) (place.getWidth() * place.getHeight()));
        }
        place.setRotation(VisualSignatureRotation.AUTOMATIC);
        SignatureImageParameters image = parameters.getImageParameters();
        image.setFieldParameters(place);
        image.setDpi(DPI);
        SignatureImageTextParameters text = image.getTextParameters();
        text.setText(
                withMargin(name)
                        + "\n"
                        + withMargin(TIME.format(parameters.getSigningDate().toInstant())));
        text.setFont(font);
        text.setPadding(PADDING);
        text.setTextWrapping(TextWrapping.FILL_BOX);
        parameters.setSignerName(name);
    }

    private SignatureFieldParameters onPage(PDDocument document) throws Refusal {
        if (box.getPage() > document.getNumberOfPages()) {
            throw new Refusal("the PDF has no page " + box.getPage());
        }
        var place = new SignatureFieldParameters();
        place.setPage(box.getPage());
        place.setOriginX(box.getOriginX());
        place.setOriginY(box.getOriginY());
        place.setWidth(box.getWidth());
        place.setHeight(box.getHeight());
        return place;
    }

    /** DSS needs the field's page, or it would put the field on the first one too. */
    private SignatureFieldParameters inField(PDDocument document) throws IOException, Refusal {
        Map<String, PDAnnotationWidget> empty = new TreeMap<>();
        for (PDSignatureField field : document.getSignatureFields()) {
            if (field.getSignature() == null && !field.getWidgets().isEmpty()) {
                empty.put(String.valueOf(field.getFullyQualifiedName()), field.getWidgets().get(0));
            }
        }
        PDAnnotationWidget widget = empty.get(box.getFieldId());
        if (widget == null) {
            throw new Refusal(
                    "the PDF has no empty signature field \"%s\"; it has %s"
                            .formatted(
                                    box.getFieldId(), empty.isEmpty() ? "none" : empty.keySet()));
        }
        var place = new SignatureFieldParameters();
        place.setFieldId(box.getFieldId());
        PDRectangle rectangle =
                Objects.requireNonNullElse(widget.getRectangle(), new PDRectangle());
        place.setWidth(rectangle.getWidth());
        place.setHeight(rectangle.getHeight());
        for (PDPage page : document.getPages()) {
            if (page.getAnnotations().contains(widget)) {
                return place;
            }
            place.setPage(place.getPage() + 1);
        }
        throw new Refusal("the field \"" + box.getFieldId() + "\" is on no page");
    }

    /** For an image, DSS measures glyphs in whole points, and would cut off a line's end. */
    private String withMargin(String line) {
        return needsShaping() ? line + " ".repeat(1 + line.length() / 8) : line;
    }

    private boolean needsShaping() {
        return !name.codePoints()
                .mapToObj(Character.UnicodeScript::of)
                .allMatch(UNSHAPED::contains);
    }

    private void checkGlyphs(PDType0Font loaded, String subject) throws IOException, Refusal {
        for (int character :
                (name.replaceAll("\\p{Cf}", "") + "0123456789-: UTC").codePoints().toArray()) {
            try {
                loaded.encode(Character.toString(character));
            } catch (IllegalArgumentException missing) {
                throw new Refusal(
                        "%s has no \"%c\" (U+%04X); give --font a TrueType font that has"
                                .formatted(subject, character, character));
            }
        }
    }
}
