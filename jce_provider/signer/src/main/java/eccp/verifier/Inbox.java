// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eccp.documents.Documents;
import eccp.documents.Documents.Document;
import eccp.documents.Refusal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the files to validate, and pairs detached signatures with their originals by name. */
final class Inbox {
    private static final List<String> DETACHED = List.of(".p7s", ".xades");

    /** {@code original} is null unless one was found. {@code unreadable} is null if all is well. */
    record Item(Path file, Path original, IOException unreadable) {
        Result checkWith(Verifier verifier) {
            return unreadable == null
                    ? verifier.verify(file, original)
                    : new Result(file.toString(), List.of(), Refusal.explain(unreadable));
        }
    }

    private Inbox() {}

    /** {@code originals} and {@code reportFolder} may be null. */
    static List<Item> find(List<Path> paths, Path originals, Path reportFolder)
            throws IOException, Refusal {
        if (originals != null && !Files.isDirectory(originals)) {
            throw new Refusal("--originals must name a folder, and " + originals + " is none");
        }
        Map<Path, Item> items = new LinkedHashMap<>();
        for (Path path : paths) {
            for (Document document : Documents.find(path, reportFolder)) {
                Path file = document.file();
                Path signature = originals == null ? file : originals.resolve(document.name());
                items.putIfAbsent(
                        file, new Item(file, originalOf(signature), document.unreadable()));
                if (originals == null) {
                    signaturesOf(file)
                            .forEach(each -> items.putIfAbsent(each, new Item(each, file, null)));
                }
            }
        }
        // An original stands or falls with its signature.
        List.copyOf(items.values()).stream()
                .map(Item::original)
                .filter(original -> original != null && !isDetached(original))
                .forEach(items::remove);
        return List.copyOf(items.values());
    }

    private static boolean isDetached(Path file) {
        return DETACHED.stream().anyMatch(file.toString().toLowerCase(Locale.ROOT)::endsWith);
    }

    private static Path originalOf(Path signature) {
        if (!isDetached(signature) || !Documents.hasTextName(signature)) {
            return null;
        }
        String name = signature.toString();
        Path original = Path.of(name.substring(0, name.lastIndexOf('.')));
        return Files.isRegularFile(original) ? original : null;
    }

    private static Stream<Path> signaturesOf(Path original) {
        return DETACHED.stream()
                .filter(suffix -> Documents.hasTextName(original))
                .map(suffix -> Path.of(original + suffix))
                .filter(Files::isRegularFile);
    }
}
