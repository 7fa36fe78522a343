// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.model.DigestDocument;
import eu.europa.esig.dss.model.FileDocument;
import eu.europa.esig.dss.model.InMemoryDocument;

import org.apache.pdfbox.cos.COSDocument;
import org.apache.pdfbox.cos.COSObjectKey;
import org.apache.pdfbox.io.RandomAccessReadBufferedFile;
import org.apache.pdfbox.pdfparser.PDFParser;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.w3c.dom.Document;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;
import org.w3c.dom.ls.DOMImplementationLS;
import org.w3c.dom.ls.LSOutput;
import org.w3c.dom.traversal.DocumentTraversal;
import org.w3c.dom.traversal.NodeFilter;
import org.w3c.dom.traversal.NodeIterator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UnsupportedEncodingException;
import java.nio.file.Files;
import java.util.List;

import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;

/** Checks a file, and gives it to DSS in a form that DSS will not second-guess. */
final class Inputs {
    /** As far back as PDFBox looks for the end marker. */
    private static final int PDF_TAIL_BYTES = 2048;

    private Inputs() {}

    /** DSS parses leniently, and would sign what is left of a truncated file. */
    static DSSDocument pdf(File file) throws IOException, Refusal {
        try (var source = new RandomAccessReadBufferedFile(file)) {
            PDFParser parser = new PDFParser(source);
            try (PDDocument strict = parser.parse(false)) {
                checkEnding(file);
                readEveryObject(parser, strict.getDocument());
                if (!strict.getPages().iterator().hasNext()) {
                    throw new Refusal("the PDF has no pages");
                }
            } catch (InvalidPasswordException e) {
                throw new Refusal("the PDF needs a password");
            } catch (IOException e) {
                throw new Refusal("damaged PDF: " + Refusal.explain(e));
            }
        }
        return new FileDocument(file);
    }

    /** In UTF-8, since DSS takes UTF-16 for something other than XML. */
    static DSSDocument xml(File file) throws IOException, Refusal {
        Document document = parseXml(file);
        checkAttributeNames(document);
        var serialization = (DOMImplementationLS) document.getImplementation();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        LSOutput output = serialization.createLSOutput();
        output.setEncoding("UTF-8");
        output.setByteStream(bytes);
        serialization.createLSSerializer().write(document, output);
        return new InMemoryDocument(bytes.toByteArray(), file.getName());
    }

    /** Its digest alone. Given a file that is itself a signature, DSS would add a signer to it. */
    static DSSDocument opaque(File file, DigestAlgorithm algorithm) {
        return new DigestDocument(
                algorithm, new FileDocument(file).getDigestValue(algorithm), file.getName());
    }

    /** An update that was cut short leaves the revision before it, which parses well. */
    private static void checkEnding(File file) throws IOException {
        try (InputStream in = Files.newInputStream(file.toPath())) {
            in.skipNBytes(Math.max(0, file.length() - PDF_TAIL_BYTES));
            if (!new String(in.readAllBytes(), ISO_8859_1).trim().endsWith("%%EOF")) {
                throw new IOException("it does not end with %%EOF");
            }
        }
    }

    /** PDFBox reads objects on demand, and then takes a damaged one for null. */
    private static void readEveryObject(PDFParser parser, COSDocument document) throws IOException {
        for (COSObjectKey key : List.copyOf(document.getXrefTable().keySet())) {
            parser.dereferenceCOSObject(document.getObjectFromPool(key));
        }
    }

    /** DSS writes with the JDK's transformer, which takes such a name for a namespace's. */
    private static void checkAttributeNames(Document document) throws Refusal {
        NodeIterator elements =
                ((DocumentTraversal) document)
                        .createNodeIterator(document, NodeFilter.SHOW_ELEMENT, null, false);
        for (Node element = elements.nextNode(); element != null; element = elements.nextNode()) {
            NamedNodeMap attributes = element.getAttributes();
            for (int i = 0; i < attributes.getLength(); i++) {
                Node attribute = attributes.item(i);
                if (attribute.getNodeName().startsWith(XMLConstants.XMLNS_ATTRIBUTE)
                        && !XMLConstants.XMLNS_ATTRIBUTE_NS_URI.equals(
                                attribute.getNamespaceURI())) {
                    throw new Refusal(
                            "signing would change the attribute "
                                    + attribute.getNodeName()
                                    + ", whose name XML reserves; rename it");
                }
            }
        }
    }

    private static Document parseXml(File file) throws IOException, Refusal {
        // Given the file, the parser would normalise the accents in its name, and open another.
        try (InputStream in = Files.newInputStream(file.toPath())) {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            DocumentBuilder parser = factory.newDocumentBuilder();
            parser.setErrorHandler(new DefaultHandler()); // throws, and prints nothing
            return parser.parse(in);
        } catch (UnsupportedEncodingException e) {
            throw new Refusal("the XML declares an unknown encoding: " + e.getMessage());
        } catch (SAXParseException e) {
            throw new Refusal("bad XML on line " + e.getLineNumber() + ": " + e.getMessage());
        } catch (SAXException | ParserConfigurationException e) {
            throw new IOException(e);
        }
    }
}
