// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.UTF_8;

import eccp.documents.Limit;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;
import eccp.documents.XmlParser;
import eccp.documents.ZipMember;

import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.model.FileDocument;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.spi.DSSUtils;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;
import eu.europa.esig.dss.xml.utils.DomUtils;

import org.w3c.dom.Element;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * An ASiC-E container with XAdES signatures (ETSI EN 319 162-1). DSS's own service builds it in
 * memory, and would sign the inside of an original that is a container or an OpenDocument file.
 */
record AsicE(Path original, MemoryBudget.Share memory) implements Packaging {
    private static final String MIMETYPE = "mimetype";
    private static final String MEDIA_TYPE = "application/vnd.etsi.asic-e+zip";
    private static final String ASIC = "http://uri.etsi.org/02918/v1.2.1#";
    private static final String MANIFEST = "urn:oasis:names:tc:opendocument:xmlns:manifest:1.0";

    @Override
    public Content sign(SigningKey key, Evidence evidence)
            throws GeneralSecurityException, Refusal {
        var xades = new DetachedXades(original, memory);
        DSSDocument content = xades.content();
        if (content.getName().matches("(?is)mimetype|META-INF|.*[\\\\\\p{Cc}].*")) {
            throw new Refusal("a container cannot hold a file of this name; rename it");
        }
        org.w3c.dom.Document parent = DomUtils.buildDOM();
        parent.appendChild(parent.createElementNS(ASIC, "asic:XAdESSignatures"));
        DSSDocument signature = xades.signUnder(parent, key, evidence);
        signature.setName("META-INF/signatures001.xml");
        return out -> write(List.of(content, manifest(content), signature), out);
    }

    @Override
    public Content extend(Path signed, Evidence evidence) throws IOException, Refusal {
        List<ZipMember> members = members(signed);
        List<DSSDocument> extended = new ArrayList<>();
        for (ZipMember member : members) {
            if (member.holdsXades()) {
                XmlSignatures signatures = read(member, members);
                memory.reserveTimes(XmlSignatures.MEMORY_ABOVE_B);
                extended.add(
                        new InMemoryDocument(signatures.extendAll(evidence), member.getName()));
            } else if (!member.getName().equals(MIMETYPE)) {
                extended.add(member);
            }
        }
        return out -> write(extended, out);
    }

    @Override
    public List<AdvancedSignature> signaturesIn(Path signed, Evidence evidence)
            throws IOException, Refusal {
        List<ZipMember> members = members(signed);
        if (original != null && members.stream().noneMatch(this::isOriginal)) {
            throw new Refusal("it holds another document");
        }
        List<AdvancedSignature> found = new ArrayList<>();
        for (ZipMember member : members) {
            if (member.holdsXades()) {
                found.addAll(read(member, members).list(evidence));
            }
        }
        return found;
    }

    private boolean isOriginal(DSSDocument member) {
        DSSDocument content = new FileDocument(original.toFile());
        return member.getName().equals(content.getName())
                && member.getDigest(STAMP_HASH).equals(content.getDigest(STAMP_HASH));
    }

    private static List<ZipMember> members(Path container) throws IOException, Refusal {
        List<ZipMember> members = ZipMember.list(container);
        for (ZipMember member : members) {
            if (member.holdsCades()) {
                throw new Refusal("the container has CAdES signatures; only XAdES is extended");
            }
            if (member.getName().equals(MIMETYPE)) {
                try (InputStream in = member.openStream()) {
                    byte[] type = in.readNBytes(MEDIA_TYPE.length() + 1);
                    if (!new String(type, UTF_8).equals(MEDIA_TYPE)) {
                        throw new Refusal("its mimetype is not " + MEDIA_TYPE);
                    }
                }
            }
        }
        return members;
    }

    private XmlSignatures read(ZipMember signatures, List<ZipMember> members)
            throws IOException, Refusal {
        Limit.SIGNATURE.check(signatures.getName(), signatures.size);
        memory.add(XmlParser.COPIES * signatures.size);
        String text = XmlFile.parse(DSSUtils.toByteArray(signatures), memory).text();
        return new XmlSignatures(text, List.copyOf(members));
    }

    private static DSSDocument manifest(DSSDocument content) {
        org.w3c.dom.Document manifest = DomUtils.buildDOM();
        Element root = manifest.createElementNS(MANIFEST, "manifest:manifest");
        root.setAttributeNS(MANIFEST, "manifest:version", "1.2");
        manifest.appendChild(root);
        addEntry(root, "/", MEDIA_TYPE);
        addEntry(root, content.getName(), content.getMimeType().getMimeTypeString());
        return new InMemoryDocument(DomUtils.serializeNode(manifest), "META-INF/manifest.xml");
    }

    private static void addEntry(Element manifest, String path, String mediaType) {
        Element entry =
                manifest.getOwnerDocument().createElementNS(MANIFEST, "manifest:file-entry");
        entry.setAttributeNS(MANIFEST, "manifest:full-path", path);
        entry.setAttributeNS(MANIFEST, "manifest:media-type", mediaType);
        manifest.appendChild(entry);
    }

    /** Without compression, since validators take a container that shrank well for a bomb. */
    private static void write(List<DSSDocument> members, OutputStream out) throws IOException {
        try (var zip = new ZipOutputStream(new BufferedOutputStream(out))) {
            byte[] type = MEDIA_TYPE.getBytes(UTF_8);
            var checksum = new CRC32();
            checksum.update(type);
            var first = new ZipEntry(MIMETYPE);
            first.setMethod(ZipEntry.STORED);
            first.setSize(type.length);
            first.setCrc(checksum.getValue());
            zip.putNextEntry(first);
            zip.write(type);
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (DSSDocument member : members) {
                zip.putNextEntry(new ZipEntry(member.getName()));
                member.writeTo(zip);
            }
        }
    }
}
