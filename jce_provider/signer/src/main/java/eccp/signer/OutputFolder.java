// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Documents.Document;
import eccp.documents.Refusal;

import eu.europa.esig.dss.model.DSSException;
import eu.europa.esig.dss.spi.exception.IllegalInputException;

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

    Path target(String name) {
        return root.resolve(name);
    }

    /** Whether the result is there already. Any other file of its name is refused. */
    boolean holds(Path target, Results.Check isResult) throws Refusal {
        if (!Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        try {
            if (!Files.isRegularFile(target, LinkOption.NOFOLLOW_LINKS)) {
                throw new Refusal("it is not a regular file");
            }
            isResult.check(target);
            return true;
        } catch (IOException | Refusal | DSSException | IllegalInputException e) {
            throw new Refusal(target + " exists already, and " + Refusal.explain(e));
        }
    }

    /** Returns false if another run was first to save the same result. */
    boolean save(
            Packaging.Content content,
            Document document,
            Path target,
            Results.Check beforeSaving,
            Results.Check isResult)
            throws IOException, Refusal {
        makeSubfolder(document.name().getParent(), document.file().getParent());
        Permissions permissions = Permissions.forCopy(document.file(), target.getParent(), acls);
        try {
            Results.save(content, target, permissions, beforeSaving);
            return true;
        } catch (FileAlreadyExistsException taken) {
            if (holds(target, isResult)) {
                return false;
            }
            throw taken;
        }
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
