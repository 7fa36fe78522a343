// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.signer.Documents.Document;

import eu.europa.esig.dss.model.DSSDocument;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;

/** Where results go. What is made here is as private as the file or folder that it stands for. */
final class OutputFolder {
    private final Path root;
    private final Acls acls = new Acls();

    OutputFolder(Path root, Path input, List<Document> documents) throws IOException, Refusal {
        this.root = root.toAbsolutePath();
        acls.prefetch(documents.stream().map(Document::file).toList());
        makeWithParents(this.root, input);
    }

    /** The name of the document's result, which must be free. */
    Path target(Document document, Format format) throws FileAlreadyExistsException {
        Path target = root.resolve(document.name() + format.suffix);
        if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            throw new FileAlreadyExistsException(target.toString());
        }
        return target;
    }

    void save(DSSDocument signed, Document document, Path target) throws IOException, Refusal {
        makeSubfolder(document.name().getParent(), document.file().getParent());
        Permissions permissions = Permissions.forCopy(document.file(), target.getParent(), acls);
        Results.save(signed, target, permissions);
    }

    private void makeWithParents(Path folder, Path original) throws IOException, Refusal {
        if (!Files.isDirectory(folder)) {
            makeWithParents(folder.getParent(), original);
            make(folder, original);
        }
    }

    /** One thread at a time, so that none uses a folder whose permissions are not complete. */
    private synchronized void makeSubfolder(Path name, Path original) throws IOException, Refusal {
        if (name != null && !Files.isDirectory(root.resolve(name))) {
            makeSubfolder(name.getParent(), original.getParent());
            make(root.resolve(name), original);
        }
    }

    private void make(Path folder, Path original) throws IOException, Refusal {
        Permissions permissions = Permissions.forFolder(original, folder.getParent(), acls);
        try {
            Files.createDirectory(folder, permissions.initial());
        } catch (FileAlreadyExistsException taken) {
            if (Files.isDirectory(folder)) {
                return; // by another run
            }
            throw taken;
        }
        permissions.complete(folder);
    }
}
