// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is in use, at one moment. {@link #toString()} is a report for people. */
public final class Health {
    /** Where an operation that is given to this provider now would run. */
    public enum State {
        /** At least one card answers. */
        CARD,
        /** No card answers, and libeccp falls back to OpenSSL. */
        SOFTWARE,
        /** No card answers, and fallback is off: operations throw. */
        FAILING,
        /** The provider takes no work, which goes to the JVM's other providers. */
        UNAVAILABLE
    }

    static final LongAdder DECLINED = new LongAdder();
    static final LongAdder FAILED = new LongAdder();

    /** A card's path may hold these: controls, line separators and bidirectional marks. */
    private static final String TERMINAL_CONTROLS =
            "[\\p{Cc}\\x{61c}\\x{200e}\\x{200f}\\x{2028}-\\x{202e}\\x{2066}-\\x{2069}]";

    private final State state;
    private final String trouble;
    private final List<CardHealth> cards;
    private final OperationCounts onCard = new OperationCounts();
    private final OperationCounts inSoftware = new OperationCounts();
    private final long checksumErrors;
    private final long declined = DECLINED.sum();
    private final long failed = FAILED.sum();
    private final boolean preferred = isFirstForEcdsa();

    Health() {
        Optional<String> unavailable = NativeLibrary.LOAD_ERROR.or(Health::missingCurves);
        if (unavailable.isPresent()) {
            state = State.UNAVAILABLE;
            trouble = unavailable.get();
            cards = List.of();
            checksumErrors = 0;
            return;
        }
        checksumErrors = LibEccp.readUsage(onCard.array, inSoftware.array);
        cards = IntStream.range(0, LibEccp.cardCount()).mapToObj(CardHealth::new).toList();
        if (cards.stream().anyMatch(card -> card.trouble().isEmpty())) {
            state = State.CARD;
            trouble = null;
        } else {
            state = LibEccp.fallbackEnabled() ? State.SOFTWARE : State.FAILING;
            trouble = NativeLibrary.text(LibEccp.explain(LibEccp.ERR_NO_CARD));
        }
    }

    public State state() {
        return state;
    }

    /** Why the state is not {@link State#CARD}; empty if it is. */
    public Optional<String> trouble() {
        return Optional.ofNullable(trouble);
    }

    /** Whether ECDSA code that names no provider reaches this one first. */
    public boolean isPreferred() {
        return preferred;
    }

    /** Every card that is present or named, whether it answers or not. */
    public List<CardHealth> cards() {
        return cards;
    }

    /** This process's operations that a card did. */
    public Map<Operation, Long> onCard() {
        return onCard.toMap();
    }

    /** This process's operations that libeccp's fallback did. */
    public Map<Operation, Long> inSoftware() {
        return inSoftware.toMap();
    }

    /** This process's round trips to a card whose result was discarded as corrupted. */
    public long checksumErrors() {
        return checksumErrors;
    }

    /** Keys, curves and calls that the card cannot take, and so were left to other providers. */
    public long declined() {
        return declined;
    }

    /** Operations that threw because neither a card nor fallback could do them. */
    public long failed() {
        return failed;
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        lines.add("state: " + state + trouble().map(cause -> " (" + cause + ")").orElse(""));
        lines.add("preferred: " + preferred);
        cards.forEach(card -> lines.add("card " + card));
        lines.add("on card: " + onCard());
        lines.add("in software: " + inSoftware());
        lines.add("declined: " + declined + ", failed: " + failed);
        lines.add("checksum errors: " + checksumErrors);
        return lines.stream()
                .map(line -> line.replaceAll(TERMINAL_CONTROLS, "?"))
                .collect(Collectors.joining(System.lineSeparator()));
    }

    private static Optional<String> missingCurves() {
        return Curves.ALL.isEmpty()
                ? Optional.of("the " + Curves.JDK_PROVIDER + " provider is not installed")
                : Optional.empty();
    }

    /**
     * {@link Security#getProviders(String)} will not do: it reads properties, and BouncyCastle
     * withdraws one for a moment when its service is first used.
     */
    private static boolean isFirstForEcdsa() {
        return Stream.of(Security.getProviders())
                .filter(provider -> provider.getService("Signature", "SHA256withECDSA") != null)
                .limit(1)
                .anyMatch(EccpProvider.class::isInstance);
    }
}
