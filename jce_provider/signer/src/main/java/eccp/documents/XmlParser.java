// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import org.w3c.dom.Element;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.Map;

import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;

/** Parses XML within limits. It takes no DOCTYPE, and so opens nothing that a document names. */
public final class XmlParser {
    // Upper bounds of memory: for the text in all its forms, and for a tag or attribute's nodes.
    public static final int COPIES = 20;
    private static final int BYTES_PER_WIDE_CHARACTER = 16;
    private static final int BYTES_PER_NODE = 256;

    /** Set here, since each JDK has its own. "&amp;amp;" counts as an entity, and 0 is no limit. */
    private static final Map<String, String> PARSER_LIMITS =
            Map.of(
                    "jdk.xml.maxElementDepth", "5000",
                    "jdk.xml.elementAttributeLimit", "10000",
                    "jdk.xml.maxXMLNameLimit", "1000",
                    "jdk.xml.maxGeneralEntitySizeLimit", "0",
                    "jdk.xml.totalEntitySizeLimit", "0");

    private static final String NO_DOCTYPE = "http://apache.org/xml/features/disallow-doctype-decl";

    static {
        PARSER_LIMITS.forEach(System::setProperty); // for DSS's parsers
    }

    private XmlParser() {}

    /** Declares the memory for its tree. The caller has declared {@link #COPIES} of the bytes. */
    public static String decode(byte[] bytes, MemoryBudget.Share memory) throws Refusal {
        String text = XmlText.decode(bytes);
        memory.add(BYTES_PER_WIDE_CHARACTER * text.chars().filter(c -> c > 0x7f).count());
        memory.add(BYTES_PER_NODE * text.chars().filter(c -> c == '<' || c == '=').count());
        return text;
    }

    /** Gives the root. {@code doctype} is thrown if the text has one. */
    public static Element parse(String text, Refusal doctype) throws IOException, Refusal {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature(NO_DOCTYPE, true);
            // Every node is visited, and deferred ones would then be held twice.
            factory.setFeature("http://apache.org/xml/features/dom/defer-node-expansion", false);
            PARSER_LIMITS.forEach(factory::setAttribute);
            DocumentBuilder parser = factory.newDocumentBuilder();
            parser.setErrorHandler(new DefaultHandler()); // throws, and prints nothing
            return parser.parse(new InputSource(new StringReader(text))).getDocumentElement();
        } catch (SAXParseException e) {
            if (e.getMessage().contains(NO_DOCTYPE)) {
                throw doctype;
            }
            throw new Refusal("bad XML on line " + e.getLineNumber() + ": " + e.getMessage());
        } catch (SAXException | ParserConfigurationException e) {
            throw new IOException(e);
        }
    }

    /** False for a file that is not XML. */
    public static boolean hasDoctype(InputStream file) throws IOException {
        try {
            SAXParserFactory factory = SAXParserFactory.newDefaultNSInstance();
            factory.setFeature(NO_DOCTYPE, true);
            factory.newSAXParser().parse(file, new DefaultHandler());
            return false;
        } catch (SAXException e) {
            return e.getMessage().contains(NO_DOCTYPE);
        } catch (ParserConfigurationException e) {
            throw new IOException(e);
        }
    }
}
