// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

import java.util.Map;

/** Edits well-formed XML as text, so that all else stays character for character. */
final class XmlMarkup {
    /** Where a "&lt;" starts no tag. */
    private static final Map<String, String> LITERAL_SECTIONS =
            Map.of("<!--", "-->", "<![CDATA[", "]]>", "<?", "?>");

    /** An element's place. For an empty-element tag, {@code lastTag} equals {@code start}. */
    private record Span(int start, int lastTag, int end) {}

    private XmlMarkup() {}

    /** {@code element} is from the tree of this text, or of one that differs only after it. */
    static String withLastChild(String text, Element element, String child) {
        Span span = find(text, element);
        if (span.lastTag() != span.start()) {
            return text.substring(0, span.lastTag()) + child + text.substring(span.lastTag());
        }
        return text.substring(0, span.end() - "/>".length())
                + (">" + child + "</" + element.getTagName() + ">")
                + text.substring(span.end());
    }

    static String withReplaced(String text, Element element, String replacement) {
        Span span = find(text, element);
        return text.substring(0, span.start()) + replacement + text.substring(span.end());
    }

    private static Span find(String text, Element element) {
        NodeList all = element.getOwnerDocument().getElementsByTagName("*");
        int start = nextTag(text, 0);
        for (int before = 0; all.item(before) != element; before++) {
            do {
                start = nextTag(text, start + 1);
            } while (text.startsWith("</", start));
        }
        int depth = 0;
        for (int tag = start; ; tag = nextTag(text, tag + 1)) {
            int end = endOfTag(text, tag);
            if (text.startsWith("</", tag)) {
                depth--;
            } else if (!text.startsWith("/>", end - 2)) {
                depth++;
            }
            if (depth == 0) {
                return new Span(start, tag, end);
            }
        }
    }

    private static int nextTag(String text, int from) {
        int at = text.indexOf('<', from);
        for (int end; (end = endOfLiteralSection(text, at)) >= 0; ) {
            at = text.indexOf('<', end);
        }
        return at;
    }

    /** An attribute's value may hold a "&gt;". */
    private static int endOfTag(String text, int tag) {
        for (int at = tag; ; at++) {
            char next = text.charAt(at);
            if (next == '>') {
                return at + 1;
            } else if (next == '"' || next == '\'') {
                at = text.indexOf(next, at + 1);
            }
        }
    }

    private static int endOfLiteralSection(String text, int start) {
        for (var section : LITERAL_SECTIONS.entrySet()) {
            if (text.startsWith(section.getKey(), start)) {
                return text.indexOf(section.getValue(), start + section.getKey().length());
            }
        }
        return -1;
    }
}
