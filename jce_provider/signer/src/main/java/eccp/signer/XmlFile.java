// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.UTF_8;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.MimeTypeEnum;
import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.model.DigestDocument;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.spi.DSSUtils;
import eu.europa.esig.dss.xades.reference.CanonicalizationTransform;
import eu.europa.esig.dss.xades.reference.DSSReference;
import eu.europa.esig.dss.xades.reference.XPath2FilterEnvelopedSignatureTransform;

import java.io.IOException;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import javax.xml.crypto.dsig.CanonicalizationMethod;

/**
 * An XML document that takes an enveloped signature, and is otherwise kept character for character.
 *
 * <p>DSS would write the document anew with the JDK's XSLT serializer, which changes some. So DSS
 * signs the document's digest inside an empty envelope, and the signature is moved from there into
 * the original's text. Exclusive canonicalization keeps it valid.
 */
final class XmlFile {
    private static final String ENVELOPE = "envelope";
    private static final Pattern VERSION_1_1 =
            Pattern.compile("\\A(<\\?xml\\s+version\\s*=\\s*['\"])1\\.1");

    /** Where a "&lt;" starts no tag. */
    private static final Map<String, String> LITERAL_SECTIONS =
            Map.of("<!--", "-->", "<![CDATA[", "]]>", "<?", "?>");

    // Upper bounds of memory: for the text in all its forms, and for a tag or attribute's nodes.
    private static final int COPIES = 20;
    private static final int BYTES_PER_WIDE_CHARACTER = 16;
    private static final int BYTES_PER_NODE = 256;

    private final String text;
    private final String rootName;
    private final DigestAlgorithm algorithm;
    private final byte[] digest;

    XmlFile(Path file, DigestAlgorithm algorithm, MemoryBudget.Share memory)
            throws IOException, NoSuchAlgorithmException, Refusal {
        this.algorithm = algorithm;
        text = XmlText.decode(Limit.XML.read(file, memory, COPIES));
        memory.add(BYTES_PER_WIDE_CHARACTER * text.chars().filter(c -> c > 0x7f).count());
        memory.add(BYTES_PER_NODE * text.chars().filter(c -> c == '<' || c == '=').count());
        XmlTree tree = XmlTree.parse(text);
        tree.checkSignable();
        rootName = tree.root().getTagName();
        digest = tree.digestWithoutSignatures(algorithm);
    }

    /** Canonical XML exists for XML 1.0 alone, and some validators read every document as that. */
    void checkVersion() throws IOException, NoSuchAlgorithmException, Refusal {
        Matcher version = VERSION_1_1.matcher(text);
        if (!version.lookingAt()) {
            return;
        }
        String problem = "it needs XML 1.1, and XML signatures are defined only for 1.0";
        XmlTree asVersion10;
        try {
            asVersion10 = XmlTree.parse(version.replaceFirst("$11.0"));
        } catch (Refusal e) {
            throw new Refusal(problem + ": " + e.getMessage());
        }
        if (!hasSameContent(asVersion10)) {
            throw new Refusal(problem);
        }
    }

    static DSSDocument emptyEnvelope() {
        return new InMemoryDocument(("<" + ENVELOPE + "/>").getBytes(UTF_8));
    }

    /** To the whole document apart from its signatures, so that more can be added later. */
    DSSReference reference() {
        DigestDocument content = new DigestDocument(algorithm, digest);
        content.setMimeType(MimeTypeEnum.XML);
        DSSReference reference = new DSSReference();
        reference.setId("r-" + UUID.randomUUID());
        reference.setUri("");
        reference.setContents(content);
        reference.setDigestMethodAlgorithm(algorithm);
        reference.setTransforms(
                List.of(
                        new XPath2FilterEnvelopedSignatureTransform(),
                        new CanonicalizationTransform(CanonicalizationMethod.EXCLUSIVE)));
        return reference;
    }

    /** The signed document. Its bytes are read back, and must give the digest that was signed. */
    DSSDocument withSignatureFrom(DSSDocument envelope)
            throws IOException, NoSuchAlgorithmException, Refusal {
        String wrapped = new String(DSSUtils.toByteArray(envelope), UTF_8);
        String startTag = "<" + ENVELOPE + ">";
        int start = wrapped.indexOf(startTag) + startTag.length();
        byte[] signed =
                withLastChild(wrapped.substring(start, wrapped.lastIndexOf('<'))).getBytes(UTF_8);
        XmlTree result = XmlTree.parse(XmlText.decode(signed));
        if (!result.endsWithSignature() || !hasSameContent(result)) {
            throw new Refusal("signing would change its content");
        }
        return new InMemoryDocument(signed);
    }

    private boolean hasSameContent(XmlTree other) throws IOException, NoSuchAlgorithmException {
        return Arrays.equals(digest, other.digestWithoutSignatures(algorithm));
    }

    private String withLastChild(String child) {
        int tag = lastTag();
        if (text.startsWith("</", tag)) {
            return text.substring(0, tag) + child + text.substring(tag);
        }
        int next = text.indexOf('<', tag + 1);
        int end = text.lastIndexOf("/>", next < 0 ? text.length() : next);
        return text.substring(0, end) + ">" + child + "</" + rootName + text.substring(end + 1);
    }

    /** Where the root's end tag starts, or its only tag. The text is known to be well-formed. */
    private int lastTag() {
        int tag = -1;
        for (int at = text.indexOf('<'); at >= 0; at = text.indexOf('<', at + 1)) {
            int sectionEnd = endOfLiteralSection(at);
            if (sectionEnd < 0) {
                tag = at;
            } else {
                at = sectionEnd;
            }
        }
        return tag;
    }

    private int endOfLiteralSection(int start) {
        for (var section : LITERAL_SECTIONS.entrySet()) {
            if (text.startsWith(section.getKey(), start)) {
                return text.indexOf(section.getValue(), start + section.getKey().length());
            }
        }
        return -1;
    }
}
