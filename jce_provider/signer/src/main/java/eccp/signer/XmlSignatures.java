// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.UTF_8;

import eccp.documents.Refusal;
import eccp.documents.XmlText;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.SignatureForm;
import eu.europa.esig.dss.enumerations.SigningOperation;
import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.spi.DSSUtils;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;
import eu.europa.esig.dss.xades.XAdESSignatureParameters;
import eu.europa.esig.dss.xades.signature.XAdESLevelBaselineLT;
import eu.europa.esig.dss.xades.signature.XAdESLevelBaselineLTA;
import eu.europa.esig.dss.xades.signature.XAdESLevelBaselineT;
import eu.europa.esig.dss.xades.validation.XMLDocumentAnalyzer;
import eu.europa.esig.dss.xml.utils.DomUtils;

import org.w3c.dom.Element;
import org.w3c.dom.Node;

import java.io.IOException;
import java.util.List;

/**
 * The text of an XML file that holds XAdES signatures, and any other files that they cover.
 *
 * <p>DSS extends the finished text, since an archive time stamp covers what the signature does. Its
 * serializer may change that text, so only the unsigned properties are taken from its result.
 */
record XmlSignatures(String text, List<DSSDocument> detached) {
    /** DSS builds the tree twice and writes it twice. The result is then read back. */
    static final int MEMORY_ABOVE_B = 5;

    List<AdvancedSignature> list(Evidence evidence) {
        var analyzer = new XMLDocumentAnalyzer(document());
        analyzer.setCertificateVerifier(evidence.verifier());
        analyzer.setDetachedContents(detached);
        return analyzer.getSignatures();
    }

    byte[] extendAll(Evidence evidence) throws IOException, Refusal {
        var parameters = new XAdESSignatureParameters();
        parameters.getContext().setOperationKind(SigningOperation.EXTEND);
        return extend(parameters, evidence, Packaging.STAMP_HASH);
    }

    /** Only the signature that was made with these parameters. */
    byte[] extendNew(XAdESSignatureParameters parameters, Evidence evidence)
            throws IOException, Refusal {
        parameters.getContext().setOperationKind(SigningOperation.SIGN);
        return extend(parameters, evidence, parameters.getDigestAlgorithm());
    }

    private byte[] extend(
            XAdESSignatureParameters parameters, Evidence evidence, DigestAlgorithm hash)
            throws IOException, Refusal {
        evidence.configure(parameters, SignatureForm.XAdES, hash);
        parameters.setDetachedContents(detached);
        XAdESLevelBaselineT extension =
                switch (evidence.level()) {
                    case LTA -> new XAdESLevelBaselineLTA(evidence.verifier());
                    case LT -> new XAdESLevelBaselineLT(evidence.verifier());
                    default -> new XAdESLevelBaselineT(evidence.verifier());
                };
        extension.setTspSource(evidence.timeStamps());
        byte[] extended = DSSUtils.toByteArray(extension.extendSignatures(document(), parameters));
        return withPropertiesOf(XmlTree.parse(XmlText.decode(extended))).getBytes(UTF_8);
    }

    private String withPropertiesOf(XmlTree extended) throws IOException, Refusal {
        List<Element> before = XmlTree.parse(text).qualifyingProperties();
        List<Element> after = extended.qualifyingProperties();
        if (before.size() != after.size()) {
            throw new Refusal("a time stamp would change its content");
        }
        String result = text;
        // From the end, so that the elements still to be edited keep their positions.
        for (int i = before.size() - 1; i >= 0; i--) {
            Element old = unsignedProperties(before.get(i));
            Element now = unsignedProperties(after.get(i));
            if (now != null && (old == null || !now.isEqualNode(old))) {
                result =
                        old == null
                                ? XmlMarkup.withLastChild(result, before.get(i), serialize(now))
                                : XmlMarkup.withReplaced(result, old, serialize(now));
            }
        }
        return result;
    }

    private static Element unsignedProperties(Element qualifying) {
        for (Node child = qualifying.getFirstChild();
                child != null;
                child = child.getNextSibling()) {
            if (child instanceof Element element
                    && element.getLocalName().equals("UnsignedProperties")) {
                return element;
            }
        }
        return null;
    }

    private static String serialize(Element element) {
        return new String(DomUtils.serializeNode(element), UTF_8)
                .replaceFirst("^<\\?xml.*?\\?>", "");
    }

    private DSSDocument document() {
        return new InMemoryDocument(text.getBytes(UTF_8));
    }
}
