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

    synchronized void signed(Document document, Format format) {
        signed++;
        System.out.println(line(document, format.title));
    }

    synchronized void failed(Document document, Throwable cause) {
        System.err.println(line(document, "not signed: " + Refusal.explain(cause)));
    }

    synchronized int signedCount() {
        return signed;
    }

    /** Names and parsers' messages come from other people, so they must not steer the terminal. */
    static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    private String line(Document document, String outcome) {
        return printable("[" + ++ended + "/" + total + "] " + document.name() + ": " + outcome);
    }
}
