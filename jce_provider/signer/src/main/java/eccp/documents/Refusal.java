// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A failure whose message is written for the user. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    public Refusal(String message) {
        super(message);
    }

    /** To pass through a library's callback. {@link #explain} finds it again. */
    public RuntimeException unchecked() {
        return new IllegalStateException(this);
    }

    /** Any failure in words. Java's file exceptions give only a path. */
    public static String explain(Throwable failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        Optional<Refusal> refusal = cause(failure, Refusal.class);
        if (refusal.isPresent()) {
            return refusal.get().getMessage();
        } else if (failure instanceof NoSuchFileException) {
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

    /** The failure itself, or its first cause of that kind. */
    public static <T extends Throwable> Optional<T> cause(Throwable failure, Class<T> kind) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(kind::isInstance)
                .map(kind::cast)
                .findFirst();
    }
}
