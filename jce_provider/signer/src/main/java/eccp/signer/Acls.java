// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.US_ASCII;

import eccp.documents.Documents;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** POSIX access control lists. Java has no interface to them, so this runs getfacl and setfacl. */
final class Acls {
    private static final List<String> GETFACL =
            List.of("getfacl", "--skip-base", "--omit-header", "--no-effective", "--numeric", "--");
    private static final int FILES_PER_COMMAND = 256;

    /** Stands for a list that cannot be read. */
    private static final List<String> CLOSED = List.of("group::---");

    private final Map<Path, List<String>> known = new ConcurrentHashMap<>();

    /** Saves a process for each file, since most have no list. */
    void prefetch(List<Path> files) throws IOException {
        for (int start = 0; start < files.size(); start += FILES_PER_COMMAND) {
            var batch = files.subList(start, Math.min(files.size(), start + FILES_PER_COMMAND));
            if (run(GETFACL, batch).filter(List::isEmpty).isPresent()) {
                batch.forEach(file -> known.put(file, List.of()));
            }
        }
    }

    /** Entries such as "user:33:r--", default ones too. None if the mode says it all. */
    List<String> entries(Path file) throws IOException {
        List<String> entries = known.get(file);
        if (entries == null) {
            entries = run(GETFACL, List.of(file)).orElse(CLOSED);
            known.put(file, entries);
        }
        return entries;
    }

    /** Takes from a new file what its folder's default list gave it. */
    void removeInherited(Path file) throws IOException {
        if (!entries(file.getParent()).isEmpty()) {
            run(List.of("setfacl", "--physical", "--remove-all", "--"), List.of(file))
                    .orElseThrow(() -> new IOException("cannot remove the ACL of " + file));
        }
    }

    /** The command's lines of output, if it succeeds. */
    private static Optional<List<String>> run(List<String> command, List<Path> files)
            throws IOException {
        if (!files.stream().allMatch(Documents::hasTextName)) {
            return Optional.empty();
        }
        List<String> words = new ArrayList<>(command);
        files.forEach(file -> words.add(file.toAbsolutePath().toString()));
        ProcessBuilder builder =
                new ProcessBuilder(words).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().remove("POSIXLY_CORRECT"); // it takes most options away
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new IOException(e.getMessage() + "; it is in the package acl", e);
        }
        String output = new String(process.getInputStream().readAllBytes(), US_ASCII);
        return process.onExit().join().exitValue() == 0
                ? Optional.of(output.lines().filter(line -> !line.isEmpty()).toList())
                : Optional.empty();
    }
}
