// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import java.util.regex.Pattern;

/** All that the signer prints. Much of it comes from other people, and must stay plain text. */
final class Terminal {
    /** Unassigned characters too, since a later Unicode may make format characters of them. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

    private Terminal() {}

    static void say(String line) {
        System.out.println(printable(line));
    }

    static void warn(String line) {
        System.err.println(printable(line));
    }

    static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll("?");
    }
}
