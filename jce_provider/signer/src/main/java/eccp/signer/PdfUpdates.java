// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eu.europa.esig.dss.pades.SignatureImageParameters;
import eu.europa.esig.dss.pdf.PDFServiceMode;
import eu.europa.esig.dss.pdf.PDFSignatureService;
import eu.europa.esig.dss.pdf.pdfbox.PdfBoxNativeObjectFactory;
import eu.europa.esig.dss.pdf.pdfbox.PdfBoxSignatureService;
import eu.europa.esig.dss.pdf.pdfbox.visible.PdfBoxSignatureDrawer;
import eu.europa.esig.dss.pdf.pdfbox.visible.nativedrawer.PdfBoxNativeSignatureDrawerFactory;

import org.apache.pdfbox.cos.COSDocument;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.pdmodel.PDDocument;

import java.io.OutputStream;

/**
 * Has new objects numbered after all earlier ones. PDFBox overlooks free entries, and would give a
 * file that ends with some too low an object count.
 */
final class PdfUpdates extends PdfBoxNativeObjectFactory {
    /** ISO 32000-1, annex C. A larger count is a mistake, and not worth carrying on. */
    private static final long MAX_OBJECTS = 8_388_607;

    private final Appearance appearance;

    /** {@code appearance} is null if no signature is drawn. */
    PdfUpdates(Appearance appearance) {
        this.appearance = appearance;
    }

    @Override
    public PDFSignatureService newPAdESSignatureService() {
        return newService(PDFServiceMode.SIGNATURE);
    }

    @Override
    public PDFSignatureService newSignatureTimestampService() {
        return newService(PDFServiceMode.SIGNATURE_TIMESTAMP);
    }

    @Override
    public PDFSignatureService newArchiveTimestampService() {
        return newService(PDFServiceMode.ARCHIVE_TIMESTAMP);
    }

    private PDFSignatureService newService(PDFServiceMode mode) {
        var drawers =
                new PdfBoxNativeSignatureDrawerFactory() {
                    @Override
                    public PdfBoxSignatureDrawer getSignatureDrawer(
                            SignatureImageParameters image) {
                        return appearance.newDrawer();
                    }
                };
        return configure(
                new PdfBoxSignatureService(mode, drawers) {
                    @Override
                    public void saveDocumentIncrementally(PDDocument document, OutputStream out) {
                        countFreeEntries(document.getDocument());
                        super.saveDocumentIncrementally(document, out);
                    }
                });
    }

    private static void countFreeEntries(COSDocument document) {
        long highest = document.getTrailer().getLong(COSName.SIZE) - 1;
        if (highest > document.getHighestXRefObjectNumber() && highest < MAX_OBJECTS) {
            document.setHighestXRefObjectNumber(highest);
        }
    }
}
