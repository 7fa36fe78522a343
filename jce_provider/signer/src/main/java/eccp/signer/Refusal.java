// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** A failure whose message is written for the user. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
        super(message);
    }

    /** Any failure in words. Java's file exceptions give only a path. */
    static String explain(Throwable failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        if (failure instanceof NoSuchFileException) {
            return message + " does not exist";
        } else if (failure instanceof AccessDeniedException) {
            return "no permission for " + message;
        } else if (failure instanceof FileAlreadyExistsException) {
            return message + " exists already";
        } else if (failure instanceof FileSystemLoopException) {
            return message + " is a link to a folder that holds it";
        } else if (failure instanceof OutOfMemoryError) {
            return "out of memory; raise -Xmx in JAVA_TOOL_OPTIONS";
        } else if (failure instanceof StackOverflowError) {
            return "it is nested too deeply";
        }
        return message;
    }
}
