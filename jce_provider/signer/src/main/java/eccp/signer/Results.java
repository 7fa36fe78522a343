// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import eccp.documents.Refusal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** Saves signed documents: whole or not at all, and never in place of another file. */
final class Results {
    private static final Set<Path> PARTIAL = new HashSet<>();
    private static boolean ending;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Results::abandon));
    }

    /** Refuses a file that is not the result that was asked for. */
    interface Check {
        void check(Path file) throws IOException, Refusal;
    }

    private Results() {}

    /** Under another name first, so that half a document is never taken for a signed one. */
    static void save(Packaging.Content signed, Path target, Permissions permissions, Check check)
            throws IOException, Refusal {
        Path partial = target.resolveSibling("." + UUID.randomUUID() + ".partial");
        try {
            try (FileChannel out = begin(partial, permissions.initial())) {
                permissions.complete(partial);
                signed.writeTo(Channels.newOutputStream(out));
            }
            check.check(partial);
            publish(partial, target);
        } finally {
            discard(partial);
        }
    }

    private static synchronized FileChannel begin(Path partial, FileAttribute<?> permissions)
            throws IOException {
        checkNotEnding();
        PARTIAL.add(partial);
        return FileChannel.open(partial, Set.of(CREATE_NEW, WRITE), permissions);
    }

    /** A move would look first and rename later, and so replace what another run just saved. */
    private static synchronized void publish(Path partial, Path target) throws IOException {
        checkNotEnding();
        try {
            Files.createLink(target, partial);
        } catch (FileAlreadyExistsException taken) {
            throw new FileAlreadyExistsException(target.toString());
        } catch (FileSystemException noLinks) {
            // FAT and some shares have no links. There, an empty file claims the name.
            Files.move(partial, Files.createFile(target), ATOMIC_MOVE);
        }
    }

    private static synchronized void discard(Path partial) throws IOException {
        Files.deleteIfExists(partial);
        PARTIAL.remove(partial);
    }

    /** After Ctrl-C the signing threads run on until the JVM halts, wherever they then are. */
    private static synchronized void abandon() {
        ending = true;
        PARTIAL.forEach(partial -> partial.toFile().delete());
    }

    private static void checkNotEnding() throws InterruptedIOException {
        if (ending) {
            throw new InterruptedIOException("the run was interrupted");
        }
    }
}
