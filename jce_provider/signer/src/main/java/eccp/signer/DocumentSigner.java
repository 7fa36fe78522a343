// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.signer.Documents.Document;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Signs one document into the output folder, when there is memory for it. */
record DocumentSigner(SigningKey key, OutputFolder output, MemoryBudget budget) {
    /** Says what was done. */
    String sign(Document document) throws Exception {
        checkReadable(document);
        Format format = Format.of(document.name());
        Path target = output.target(document, format);
        return budget.run(
                memory -> {
                    Format.Signed signed = format.sign(document.file(), key, memory);
                    output.save(signed.result(), document, target);
                    return format.title + signed.remark();
                });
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
        if (!Documents.hasTextName(file)) {
            throw new Refusal("its name is not text in this locale's encoding; rename it");
        }
    }
}
