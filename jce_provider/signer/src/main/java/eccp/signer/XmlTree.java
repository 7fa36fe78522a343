// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static eccp.documents.XmlNodes.elements;
import static eccp.documents.XmlNodes.isSignature;
import static eccp.documents.XmlNodes.namesRoot;
import static eccp.documents.XmlNodes.signatureParts;

import static javax.xml.XMLConstants.XMLNS_ATTRIBUTE_NS_URI;

import eccp.documents.Refusal;
import eccp.documents.XmlNodes;
import eccp.documents.XmlParser;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.spi.DSSUtils;
import eu.europa.esig.dss.xml.utils.XMLCanonicalizer;

import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import javax.xml.crypto.dsig.CanonicalizationMethod;

/** An XML document as a validator sees it. */
record XmlTree(Element root) {
    private static final Pattern EMPTY_OR_ABSOLUTE =
            Pattern.compile("|[A-Za-z][A-Za-z0-9+.-]*:.*", Pattern.DOTALL);

    /** An XPath that leaves out every signature, not only the one that it stands in. */
    private static final Pattern ANY_SIGNATURE =
            Pattern.compile("(?!.*(here\\(\\)|\\[)).*\\bSignature\\b.*", Pattern.DOTALL);

    static XmlTree parse(String text) throws IOException, Refusal {
        Refusal doctype =
                notEnvelopable(
                        "the XML has a DOCTYPE, which a signature inside it would not cover");
        return new XmlTree(XmlParser.parse(text, doctype));
    }

    static Refusal notEnvelopable(String reason) {
        return new Refusal(reason + "; sign it with --detached or --format asic-e");
    }

    void checkSignable() throws Refusal {
        if (isSignature(root)) {
            throw notEnvelopable("the XML is itself a signature, which cannot envelop another");
        }
        checkNamespaces(root);
        for (Element element : elements(root.getElementsByTagName("*"))) {
            checkNamespaces(element);
        }
        for (Element reference : signatureParts(root, "Reference")) {
            if (namesRoot(reference) && !leavesOutSignatures(reference)) {
                throw notEnvelopable("the XML has a signature that a second one would break");
            }
        }
    }

    boolean endsWithSignature() {
        return signatureParts(root, "Signature").contains(root.getLastChild());
    }

    /** In Base64, without white space. */
    Set<String> signatureValues() {
        return signatureParts(root, "SignatureValue").stream()
                .map(value -> value.getTextContent().replaceAll("\\s", ""))
                .collect(Collectors.toSet());
    }

    /** Those of each XAdES signature that is not inside another. */
    List<Element> qualifyingProperties() {
        return elements(root.getElementsByTagNameNS("*", "QualifyingProperties")).stream()
                .filter(properties -> signaturesAround(properties) == 1)
                .toList();
    }

    /** What an enveloped signature covers: the canonical form. This removes all signatures. */
    byte[] digestWithoutSignatures(DigestAlgorithm algorithm) throws IOException {
        for (Element signature : signatureParts(root, "Signature")) {
            signature.getParentNode().removeChild(signature);
        }
        // Santuario stops at a root without children, and misses the instructions after it.
        root.appendChild(root.getOwnerDocument().createTextNode(""));
        MessageDigest digest = DSSUtils.getMessageDigest(algorithm);
        try (OutputStream out =
                new BufferedOutputStream(
                        new DigestOutputStream(OutputStream.nullOutputStream(), digest))) {
            XMLCanonicalizer.createInstance(CanonicalizationMethod.EXCLUSIVE)
                    .canonicalize(root.getOwnerDocument(), out);
        }
        return digest.digest();
    }

    /** Canonical XML rules out a relative name even where nothing uses it. */
    private static void checkNamespaces(Element element) throws Refusal {
        if (!element.hasAttributes()) {
            return;
        }
        NamedNodeMap attributes = element.getAttributes();
        for (int i = 0; i < attributes.getLength(); i++) {
            Node attribute = attributes.item(i);
            if (XMLNS_ATTRIBUTE_NS_URI.equals(attribute.getNamespaceURI())
                    && !EMPTY_OR_ABSOLUTE.matcher(attribute.getNodeValue()).matches()) {
                throw notEnvelopable(
                        "the namespace \""
                                + attribute.getNodeValue()
                                + "\" is a relative URI, which XML signatures do not allow");
            }
        }
    }

    private static long signaturesAround(Node node) {
        return Stream.iterate(node, Objects::nonNull, Node::getParentNode)
                .filter(XmlNodes::isSignature)
                .count();
    }

    private static boolean leavesOutSignatures(Element reference) {
        return elements(reference.getElementsByTagNameNS("*", "XPath")).stream()
                .anyMatch(xpath -> ANY_SIGNATURE.matcher(xpath.getTextContent()).matches());
    }
}
