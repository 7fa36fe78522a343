// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Finds the documents to work on. */
public final class Documents {
    /** {@code name} is relative to the input folder. {@code unreadable} is null if all is well. */
    public record Document(Path file, Path name, IOException unreadable) {
        public void checkReadable() throws IOException, Refusal {
            if (unreadable != null) {
                throw unreadable;
            }
            if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
                throw new Refusal("it is not a regular file");
            }
            if (!Files.isReadable(file)) {
                throw new AccessDeniedException(file.toString());
            }
            if (!hasTextName(file)) {
                throw new Refusal("its name is not text in this locale's encoding; rename it");
            }
        }
    }

    private Documents() {}

    /** The file itself, or all that is under the folder, but any {@code outputFolder}. */
    public static List<Document> find(Path input, Path outputFolder) throws IOException, Refusal {
        if (!Files.readAttributes(input, BasicFileAttributes.class).isDirectory()) {
            return List.of(new Document(input, input.getFileName(), null));
        }
        if (isSameFolder(input, outputFolder)) {
            throw new Refusal("the output must go to another folder than " + input);
        }
        List<Document> found = new ArrayList<>();
        Files.walkFileTree(
                input,
                Set.of(FileVisitOption.FOLLOW_LINKS),
                Integer.MAX_VALUE,
                new SimpleFileVisitor<>() {
                    @Override
                    public FileVisitResult preVisitDirectory(
                            Path folder, BasicFileAttributes unused) throws IOException {
                        return isSameFolder(folder, outputFolder)
                                ? FileVisitResult.SKIP_SUBTREE
                                : FileVisitResult.CONTINUE;
                    }

                    @Override
                    public FileVisitResult visitFile(Path file, BasicFileAttributes unused) {
                        return visitFileFailed(file, null);
                    }

                    @Override
                    public FileVisitResult visitFileFailed(Path file, IOException cause) {
                        found.add(new Document(file, input.relativize(file), cause));
                        return FileVisitResult.CONTINUE;
                    }
                });
        if (found.isEmpty()) {
            throw new Refusal(input + " holds no files");
        }
        found.sort(Comparator.comparing(Document::name));
        return found;
    }

    /** Whether the path survives being turned into a string, as libraries and commands take it. */
    public static boolean hasTextName(Path path) {
        try {
            return path.equals(Path.of(path.toString()));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    private static boolean isSameFolder(Path existing, Path other) throws IOException {
        return other != null && Files.exists(other) && Files.isSameFile(existing, other);
    }
}
