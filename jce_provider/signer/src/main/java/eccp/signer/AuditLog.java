// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.gson.JsonObject;

import eccp.documents.Refusal;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.model.FileDocument;
import eu.europa.esig.dss.model.x509.CertificateToken;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;

/** One line of JSON for each signature. It is on the disk before the signature is. */
final class AuditLog implements Closeable {
    private final Path file;
    private final FileChannel channel;

    /** A new log is private, since it names every document. */
    AuditLog(Path file) throws IOException {
        this.file = file;
        var owner =
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
        channel = FileChannel.open(file, Set.of(CREATE, WRITE, APPEND), owner);
    }

    static byte[] hash(Path document) {
        return new FileDocument(document.toFile()).getDigestValue(DigestAlgorithm.SHA256);
    }

    /** {@code hash} was taken before the document was read for signing. */
    void record(Path document, byte[] hash, Path result, Format format, Level level, SigningKey key)
            throws Refusal {
        if (!Arrays.equals(hash, hash(document))) {
            throw new Refusal("it changed while it was being signed");
        }
        var line = new JsonObject();
        line.addProperty("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
        line.addProperty("document", document.toAbsolutePath().toString());
        line.addProperty("sha256", HexFormat.of().formatHex(hash));
        line.addProperty("result", result.toString());
        line.addProperty("format", format.title);
        line.addProperty("level", level.name());
        line.add("certificate", describe(key.certificate()));
        line.addProperty("signed_on", key.place());
        append(UTF_8.encode(line + "\n"));
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private static JsonObject describe(CertificateToken certificate) {
        var object = new JsonObject();
        object.addProperty("subject", certificate.getSubject().getRFC2253());
        object.addProperty("issuer", certificate.getIssuer().getRFC2253());
        object.addProperty("serial", certificate.getSerialNumber().toString(16));
        object.addProperty(
                "sha256", HexFormat.of().formatHex(certificate.getDigest(DigestAlgorithm.SHA256)));
        return object;
    }

    private synchronized void append(ByteBuffer line) throws Refusal {
        try {
            while (line.hasRemaining()) {
                channel.write(line);
            }
            if (Files.isRegularFile(file)) { // a pipe cannot be synced
                channel.force(false);
            }
        } catch (IOException e) {
            throw new Refusal(
                    "the audit log " + file + " cannot be written: " + Refusal.explain(e));
        }
    }
}
