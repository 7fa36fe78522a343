// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import eccp.documents.Documents.Document;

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
        Terminal.say(line(document, outcome));
    }

    public synchronized void failed(Document document, String outcome) {
        Terminal.warn(line(document, outcome));
    }

    private String line(Document document, String outcome) {
        return "[" + ++ended + "/" + total + "] " + document.name() + ": " + outcome;
    }
}
