// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.UTF_8;

import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;
import eccp.documents.XmlText;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.MimeTypeEnum;
import eu.europa.esig.dss.enumerations.SignatureLevel;
import eu.europa.esig.dss.enumerations.SignaturePackaging;
import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.model.DigestDocument;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.spi.DSSUtils;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;
import eu.europa.esig.dss.utils.Utils;
import eu.europa.esig.dss.xades.XAdESSignatureParameters;
import eu.europa.esig.dss.xades.reference.CanonicalizationTransform;
import eu.europa.esig.dss.xades.reference.DSSReference;
import eu.europa.esig.dss.xades.reference.XPath2FilterEnvelopedSignatureTransform;
import eu.europa.esig.dss.xades.signature.XAdESService;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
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
final class EnvelopedXades implements Packaging {
    private static final String ENVELOPE = "envelope";
    private static final Pattern VERSION_1_1 =
            Pattern.compile("\\A(<\\?xml\\s+version\\s*=\\s*['\"])1\\.1");

    private final MemoryBudget.Share memory;
    private final String text;
    private final Set<String> earlierValues;

    /** Until it is needed: a tree is large, and taking its digest spends it. */
    private XmlTree tree;

    private DigestAlgorithm algorithm = STAMP_HASH;
    private byte[] digest;

    EnvelopedXades(Path file, MemoryBudget.Share memory) throws IOException, Refusal {
        this.memory = memory;
        XmlFile xml = XmlFile.read(file, memory);
        text = xml.text();
        tree = xml.tree();
        earlierValues = tree.signatureValues();
    }

    @Override
    public Content sign(SigningKey key, Evidence evidence)
            throws IOException, GeneralSecurityException, Refusal {
        if (evidence.level().includes(Level.T)) {
            memory.reserveTimes(XmlSignatures.MEMORY_ABOVE_B);
        }
        tree.checkSignable();
        algorithm = key.digest();
        String marked = XmlMarkup.withLastChild(text, tree.root(), "\0"); // no XML has a NUL
        var parameters = new XAdESSignatureParameters();
        parameters.setSignatureLevel(SignatureLevel.XAdES_BASELINE_B);
        parameters.setSignaturePackaging(SignaturePackaging.ENVELOPED);
        parameters.setReferences(List.of(reference()));
        checkVersion();
        var envelope = new InMemoryDocument(("<" + ENVELOPE + "/>").getBytes(UTF_8));
        DSSDocument wrapped = key.sign(new XAdESService(evidence.verifier()), parameters, envelope);
        String signed = marked.replace("\0", unwrap(wrapped));
        byte[] bytes =
                evidence.level().includes(Level.T)
                        ? new XmlSignatures(signed, List.of()).extendNew(parameters, evidence)
                        : signed.getBytes(UTF_8);
        XmlTree result = XmlTree.parse(XmlText.decode(bytes));
        if (!result.endsWithSignature() || !hasSameContent(result)) {
            throw new Refusal("signing would change its content");
        }
        return out -> out.write(bytes);
    }

    @Override
    public Content extend(Path signed, Evidence evidence) throws IOException, Refusal {
        memory.reserveTimes(XmlSignatures.MEMORY_ABOVE_B);
        byte[] bytes = new XmlSignatures(text, List.of()).extendAll(evidence);
        return out -> out.write(bytes);
    }

    @Override
    public List<AdvancedSignature> signaturesIn(Path signed, Evidence evidence)
            throws IOException, Refusal {
        XmlFile xml = XmlFile.read(signed, memory);
        if (!hasSameContent(xml.tree())) {
            throw new Refusal("it is another document");
        }
        return new XmlSignatures(xml.text(), List.of()).list(evidence);
    }

    @Override
    public List<AdvancedSignature> added(List<AdvancedSignature> signatures) {
        return signatures.stream()
                .filter(each -> !earlierValues.contains(Utils.toBase64(each.getSignatureValue())))
                .toList();
    }

    /** Canonical XML exists for XML 1.0 alone, and some validators read every document as that. */
    private void checkVersion() throws IOException, Refusal {
        Matcher version = VERSION_1_1.matcher(text);
        if (!version.lookingAt()) {
            return;
        }
        String problem = "it needs XML 1.1, and XML signatures are defined only for 1.0";
        XmlTree asVersion10;
        try {
            asVersion10 = XmlTree.parse(version.replaceFirst("$11.0"));
        } catch (Refusal e) {
            throw XmlTree.notEnvelopable(problem + ": " + e.getMessage());
        }
        if (!hasSameContent(asVersion10)) {
            throw XmlTree.notEnvelopable(problem);
        }
    }

    /** To the whole document apart from its signatures, so that more can be added later. */
    private DSSReference reference() throws IOException {
        DigestDocument content = new DigestDocument(algorithm, digest());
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

    private static String unwrap(DSSDocument envelope) {
        String wrapped = new String(DSSUtils.toByteArray(envelope), UTF_8);
        String startTag = "<" + ENVELOPE + ">";
        int start = wrapped.indexOf(startTag) + startTag.length();
        return wrapped.substring(start, wrapped.lastIndexOf('<'));
    }

    private boolean hasSameContent(XmlTree other) throws IOException {
        return Arrays.equals(digest(), other.digestWithoutSignatures(algorithm));
    }

    private byte[] digest() throws IOException {
        if (digest == null) {
            digest = tree.digestWithoutSignatures(algorithm);
            tree = null;
        }
        return digest;
    }
}
