// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static javax.xml.XMLConstants.XMLNS_ATTRIBUTE_NS_URI;
import static javax.xml.crypto.dsig.XMLSignature.XMLNS;

import eccp.documents.Refusal;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.spi.DSSUtils;
import eu.europa.esig.dss.xml.utils.XMLCanonicalizer;

import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import javax.xml.XMLConstants;
import javax.xml.crypto.dsig.CanonicalizationMethod;
import javax.xml.crypto.dsig.Transform;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;

/** An XML document as a validator sees it. */
record XmlTree(Element root) {
    /** Set here, since each JDK has its own. "&amp;amp;" counts as an entity, and 0 is no limit. */
    private static final Map<String, String> PARSER_LIMITS =
            Map.of(
                    "jdk.xml.maxElementDepth", "5000",
                    "jdk.xml.elementAttributeLimit", "10000",
                    "jdk.xml.maxXMLNameLimit", "1000",
                    "jdk.xml.maxGeneralEntitySizeLimit", "0",
                    "jdk.xml.totalEntitySizeLimit", "0");

    private static final String NO_DOCTYPE = "http://apache.org/xml/features/disallow-doctype-decl";

    private static final Pattern EMPTY_OR_ABSOLUTE =
            Pattern.compile("|[A-Za-z][A-Za-z0-9+.-]*:.*", Pattern.DOTALL);

    /** An XPath that leaves out every signature, not only the one that it stands in. */
    private static final Pattern ANY_SIGNATURE =
            Pattern.compile("(?!.*(here\\(\\)|\\[)).*\\bSignature\\b.*", Pattern.DOTALL);

    static {
        PARSER_LIMITS.forEach(System::setProperty); // for DSS's parsers
    }

    static XmlTree parse(String text) throws IOException, Refusal {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature(NO_DOCTYPE, true);
            // Every node is visited, and deferred ones would then be held twice.
            factory.setFeature("http://apache.org/xml/features/dom/defer-node-expansion", false);
            PARSER_LIMITS.forEach(factory::setAttribute);
            DocumentBuilder parser = factory.newDocumentBuilder();
            parser.setErrorHandler(new DefaultHandler()); // throws, and prints nothing
            Document document = parser.parse(new InputSource(new StringReader(text)));
            return new XmlTree(document.getDocumentElement());
        } catch (SAXParseException e) {
            if (e.getMessage().contains(NO_DOCTYPE)) {
                throw notEnvelopable(
                        "the XML has a DOCTYPE, which a signature inside it would not cover");
            }
            throw new Refusal("bad XML on line " + e.getLineNumber() + ": " + e.getMessage());
        } catch (SAXException | ParserConfigurationException e) {
            throw new IOException(e);
        }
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
            if (coversRoot(reference) && !leavesOutSignatures(reference)) {
                throw notEnvelopable("the XML has a signature that a second one would break");
            }
        }
    }

    /** To check such a signature is to run a stranger's program, which need not end. */
    static boolean hasXslt(Element signature) {
        return signatureParts(signature, "Transform").stream()
                .anyMatch(transform -> transform.getAttribute("Algorithm").equals(Transform.XSLT));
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
                .filter(XmlTree::isSignature)
                .count();
    }

    private static boolean isSignature(Node node) {
        return XMLNS.equals(node.getNamespaceURI()) && "Signature".equals(node.getLocalName());
    }

    private boolean coversRoot(Element reference) {
        String uri = reference.getAttribute("URI");
        if (uri.isEmpty() || uri.equals("#xpointer(/)")) {
            return reference.hasAttribute("URI");
        }
        return List.of("Id", "ID", "id", "xml:id").stream()
                .anyMatch(id -> root.hasAttribute(id) && uri.equals("#" + root.getAttribute(id)));
    }

    private static boolean leavesOutSignatures(Element reference) {
        return elements(reference.getElementsByTagNameNS("*", "XPath")).stream()
                .anyMatch(xpath -> ANY_SIGNATURE.matcher(xpath.getTextContent()).matches());
    }

    private static List<Element> signatureParts(Element within, String name) {
        return elements(within.getElementsByTagNameNS(XMLNS, name));
    }

    private static List<Element> elements(NodeList nodes) {
        return IntStream.range(0, nodes.getLength())
                .mapToObj(index -> (Element) nodes.item(index))
                .toList();
    }
}
