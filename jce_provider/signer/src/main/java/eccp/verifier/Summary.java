// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A whole run. {@code onCard} and {@code inSoftware} count its verifications, RSA's aside. */
record Summary(
        Instant time, List<String> trust, List<Result> results, long onCard, long inSoftware) {
    long count(Result.Status status) {
        return results.stream().filter(result -> result.status() == status).count();
    }

    boolean allValid() {
        return count(Result.Status.VALID) == results.size();
    }

    /** Such as "2 of 3 valid, 1 unsigned". */
    String tally() {
        return count(Result.Status.VALID)
                + " of "
                + results.size()
                + " valid"
                + Stream.of(Result.Status.values())
                        .filter(status -> status != Result.Status.VALID && count(status) > 0)
                        .map(status -> ", " + count(status) + " " + status.words)
                        .collect(Collectors.joining());
    }

    String verifications() {
        return "ECDSA and Ed25519 verifications: %d on the card, %d in software."
                .formatted(onCard, inSoftware);
    }
}
