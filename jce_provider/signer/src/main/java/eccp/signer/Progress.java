// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.signer.Documents.Document;

/**
 * One line for each document as it ends: successes on standard output, failures on standard error.
 */
final class Progress {
    private final int total;
    private int ended;
    private int signed;

    Progress(int total) {
        this.total = total;
    }

    synchronized void signed(Document document, String outcome) {
        signed++;
        Terminal.say(line(document, outcome));
    }

    synchronized void failed(Document document, Throwable cause) {
        Terminal.warn(line(document, "not signed: " + Refusal.explain(cause)));
    }

    synchronized int signedCount() {
        return signed;
    }

    private String line(Document document, String outcome) {
        return "[" + ++ended + "/" + total + "] " + document.name() + ": " + outcome;
    }
}
