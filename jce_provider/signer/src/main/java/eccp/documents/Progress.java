// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import eccp.documents.Documents.Document;

import java.util.List;
import java.util.function.Consumer;

/**
 * One line for each document as it ends: successes on standard output, failures on standard error.
 */
public final class Progress {
    private final int total;
    private int ended;

    public Progress(int total) {
        this.total = total;
    }

    public synchronized void succeeded(Document document, String outcome) {
        Terminal.say(next(document.name()) + outcome);
    }

    public synchronized void failed(Document document, String outcome) {
        Terminal.warn(next(document.name()) + outcome);
    }

    /** For a document with several outcomes, which stay together. */
    public synchronized void ended(Object name, List<String> outcomes, Consumer<String> output) {
        String start = next(name);
        outcomes.forEach(outcome -> output.accept(start + outcome));
    }

    private String next(Object name) {
        return "[" + ++ended + "/" + total + "] " + name + ": ";
    }
}
