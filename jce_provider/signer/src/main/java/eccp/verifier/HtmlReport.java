// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eccp.documents.Terminal;

import java.io.IOException;
import java.io.Writer;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A run's results as one page, which loads nothing and runs nothing. */
final class HtmlReport {
    private static final String HEAD =
            """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy"
                  content="default-src 'none'; style-src 'unsafe-inline'">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>Signature validation report</title>
            <style>
            body { font: 15px/1.45 system-ui, sans-serif; color: #1b1f24; background: #fff;
                   max-width: 75rem; margin: 2rem auto; padding: 0 1rem; }
            h1 { font-size: 1.5rem; margin: 0; }
            .tally { font-size: 1.2rem; margin: .4rem 0; }
            table { border-collapse: collapse; table-layout: fixed; width: 100%; margin-top: 1.5rem; }
            th, td { text-align: left; vertical-align: top; padding: .5rem .6rem;
                     overflow-wrap: anywhere; }
            thead th { border-bottom: 2px solid #1b1f24; }
            tbody { border-bottom: 1px solid #d0d7de; break-inside: avoid; }
            small, .note, summary, li { color: #57606a; font-size: .85rem; }
            small { display: block; }
            ul { margin: 0; padding-left: 1.2rem; }
            .status { font-weight: 600; padding: .1rem .5rem; border-radius: .3rem;
                      white-space: nowrap; background: #fff1c2; color: #633c01; }
            .valid { background: #d4f5dc; color: #0f5323; }
            .invalid { background: #ffdcd7; color: #82071e; }
            .unsigned { background: #e6eaef; color: #32383f; }
            </style>
            <h1>Signature validation report</h1>
            """;

    private static final String COLUMNS =
            """
            <table>
            <thead><tr><th style="width: 8.5rem">Result<th style="width: 21%">Document
            <th style="width: 24%">Signature<th>Finding</thead>
            """;

    private HtmlReport() {}

    static void write(Summary summary, Writer out) throws IOException {
        out.write(HEAD);
        out.write("<p class=\"tally\">Documents: " + summary.tally() + ".\n");
        out.write(
                "<p class=\"note\">Validated as of %s by ETSI EN 319 102-1, trusting %s. %s\n"
                        .formatted(
                                summary.time(),
                                text(String.join(", ", summary.trust())),
                                summary.verifications()));
        out.write(COLUMNS);
        Comparator<Result> troubleFirst =
                Comparator.comparing((Result each) -> each.status() == Result.Status.VALID)
                        .thenComparing(Result::status);
        for (Result result : summary.results().stream().sorted(troubleFirst).toList()) {
            write(result, out);
        }
        out.write("</table>\n</html>\n");
    }

    private static void write(Result result, Writer out) throws IOException {
        List<Verdict> signatures = result.signatures();
        String cell = "<td rowspan=\"" + Math.max(1, signatures.size()) + "\">";
        String kind = result.status().name().toLowerCase(Locale.ROOT);
        out.write("<tbody><tr>" + cell);
        out.write("<span class=\"status " + kind + "\">" + result.status().words + "</span>");
        out.write(cell + text(result.file()));
        if (signatures.isEmpty()) {
            out.write("<td><td>" + text(result.remark()));
        }
        for (int i = 0; i < signatures.size(); i++) {
            out.write(i == 0 ? "" : "\n<tr>");
            write(signatures.get(i), out);
        }
        out.write("</tbody>\n");
    }

    private static void write(Verdict verdict, Writer out) throws IOException {
        out.write("<td>" + (verdict.signer() == null ? "Unknown signer" : text(verdict.signer())));
        out.write(detail("", verdict.format()));
        out.write(detail("Issuer: ", verdict.issuer()));
        out.write(detail("Claimed time: ", verdict.claimedTime()));
        out.write("<td>" + text(verdict.reason()) + detail("", verdict.etsiName()));
        if (!verdict.warnings().isEmpty()) {
            out.write(
                    "<details><summary>Warnings: " + verdict.warnings().size() + "</summary><ul>");
            for (String warning : verdict.warnings()) {
                out.write("<li>" + text(warning));
            }
            out.write("</ul></details>");
        }
    }

    private static String detail(String label, Object value) {
        return value == null ? "" : "<small>" + label + text(value.toString()) + "</small>";
    }

    /** For an element's content. No text from outside goes into an attribute. */
    private static String text(String untrusted) {
        return Terminal.printable(untrusted)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
    }
}
