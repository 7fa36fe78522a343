// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What one card said about itself. */
public final class CardHealth {
    private final String path;
    private final String trouble;
    private final long[] description = new long[LibEccp.DESCRIPTION_SIZE];
    private final OperationCounts completed = new OperationCounts();
    private final long[] errors = new long[LibEccp.ERRORS_SIZE];

    CardHealth(int card) {
        path = NativeLibrary.text(LibEccp.cardPath(card));
        int status = LibEccp.describeCard(card, description);
        if (status == LibEccp.OK) {
            status = LibEccp.readCardCounters(card, completed.array, errors);
        }
        trouble = status == LibEccp.OK ? null : explain(card, status);
    }

    /** Its device node or socket. */
    public String path() {
        return path;
    }

    /** Why it did not answer; empty if it did. */
    public Optional<String> trouble() {
        return Optional.ofNullable(trouble);
    }

    public boolean isSimulated() {
        return (description[LibEccp.DESCRIPTION_FLAGS] & LibEccp.CARD_SIMULATED) != 0;
    }

    /** The names of those of its curves that this provider can use. */
    public List<String> curves() {
        return Stream.concat(
                        Curves.ALL.stream().filter(curve -> has(curve.id())).map(Curve::name),
                        Stream.of(Curve25519.values())
                                .filter(curve -> has(curve.id))
                                .map(curve -> curve.parameters.getName()))
                .toList();
    }

    /** The card's own counters: all its users together, since power-on. */
    public Map<Operation, Long> completed() {
        return completed.toMap();
    }

    /** Requests whose checksum the card found wrong, from all its users, since power-on. */
    public long corrupted() {
        return errors[LibEccp.ERRORS_CORRUPTED];
    }

    /** Corrupted requests and completions that the driver has seen, from all the card's users. */
    public long checksumErrors() {
        return errors[LibEccp.ERRORS_CHECKSUM];
    }

    @Override
    public String toString() {
        String kind = isSimulated() ? "simulated, " : "";
        String counters = ", completed " + completed() + ", checksum errors " + checksumErrors();
        return path + ": " + trouble().orElse(kind + curves() + counters);
    }

    private boolean has(int curve) {
        return (description[LibEccp.DESCRIPTION_CURVES] >>> curve & 1) != 0;
    }

    private static String explain(int card, int status) {
        byte[] cause = LibEccp.cardTrouble(card);
        return NativeLibrary.text(cause != null ? cause : LibEccp.explain(status));
    }
}
