// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.signer.Documents.Document;

import eu.europa.esig.dss.model.DSSDocument;

import java.io.IOException;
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

/** Signs one document into the output folder. It never replaces a file. */
record DocumentSigner(SigningKey key, Path outputFolder) {
    Format sign(Document document) throws IOException, GeneralSecurityException, Refusal {
        checkReadable(document);
        Format format = Format.of(document.name());
        Path target = outputFolder.resolve(document.name() + format.suffix);
        if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(target.toString());
        }
        DSSDocument signed = format.sign(document.file().toFile(), key);
        Results.save(signed, target, permissionsLike(document));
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
}
