// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eu.europa.esig.dss.enumerations.Indication;

import java.util.List;

/**
 * What was found of one file.
 *
 * @param problem why it was not checked, or null
 */
public record Result(String file, List<Verdict> signatures, String problem) {
    public enum Status {
        VALID("valid"),
        INVALID("invalid"),
        INDETERMINATE("indeterminate"),
        UNSIGNED("unsigned"),
        NOT_CHECKED("not checked");

        final String words;

        Status(String words) {
            this.words = words;
        }
    }

    /** A file is valid only if it has signatures, and all of them are. */
    public Status status() {
        if (problem != null) {
            return Status.NOT_CHECKED;
        } else if (signatures.isEmpty()) {
            return Status.UNSIGNED;
        } else if (signatures.stream().allMatch(Verdict::isValid)) {
            return Status.VALID;
        }
        return signatures.stream().anyMatch(each -> each.indication() == Indication.TOTAL_FAILED)
                ? Status.INVALID
                : Status.INDETERMINATE;
    }

    /** One for each signature, or else one for the file. Parts of them come from the document. */
    public List<String> lines() {
        return signatures.isEmpty()
                ? List.of(status() + ": " + remark())
                : signatures.stream().map(Verdict::toString).toList();
    }

    /** Of a file without verdicts. */
    String remark() {
        return problem == null ? "it has no signature" : problem;
    }
}
