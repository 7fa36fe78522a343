// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import java.util.regex.Pattern;

/** All that a command prints. Much of it comes from other people, and must stay plain text. */
public final class Terminal {
    /** Unassigned characters too, since a later Unicode may make format characters of them. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

    private Terminal() {}

    public static void say(String line) {
        System.out.println(printable(line));
    }

    public static void warn(String line) {
        System.err.println(printable(line));
    }

    public static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll("?");
    }
}
