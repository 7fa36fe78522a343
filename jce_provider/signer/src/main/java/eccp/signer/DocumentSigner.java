// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import eccp.signer.Documents.Document;

import eu.europa.esig.dss.model.DSSDocument;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.util.Set;
import java.util.UUID;

/** Signs one document into the output folder. It never replaces a file. */
record DocumentSigner(SigningKey key, Path outputFolder) {
    Format sign(Document document) throws IOException, GeneralSecurityException, Refusal {
        checkReadable(document);
        Format format = Format.of(document.name());
        Path target = outputFolder.resolve(document.name() + format.suffix);
        if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(target.toString());
        }
        save(format.sign(document.file().toFile(), key), target, permissionsLike(document));
        return format;
    }

    private static void checkReadable(Document document) throws IOException, Refusal {
        Path file = document.file();
        if (document.unreadable() != null) {
            throw document.unreadable();
        }
        if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
            throw new Refusal("it is not a regular file");
        }
        if (!Files.isReadable(file)) {
            throw new AccessDeniedException(file.toString());
        }
        if (!file.toFile().toPath().equals(file)) {
            throw new Refusal("its name is not text in this locale's encoding; rename it");
        }
    }

    /** The signed copy of a private document is as private. */
    private static FileAttribute<?> permissionsLike(Document document) throws IOException {
        Set<PosixFilePermission> permissions = PosixFilePermissions.fromString("rw-rw-rw-");
        permissions.retainAll(Files.getPosixFilePermissions(document.file()));
        return PosixFilePermissions.asFileAttribute(permissions);
    }

    /** Under another name first, so that half a document is never taken for a signed one. */
    private static void save(DSSDocument signed, Path target, FileAttribute<?> permissions)
            throws IOException {
        Files.createDirectories(target.getParent());
        Path partial = target.resolveSibling("." + UUID.randomUUID() + ".partial");
        try {
            try (var out = FileChannel.open(partial, Set.of(CREATE_NEW, WRITE), permissions)) {
                signed.writeTo(Channels.newOutputStream(out));
            }
            Files.move(partial, target);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
