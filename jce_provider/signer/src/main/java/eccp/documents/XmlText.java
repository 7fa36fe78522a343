// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decodes XML strictly. The JDK's parser puts U+FFFD for what most encodings do not define. */
public final class XmlText {
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final Pattern ENCODING =
            Pattern.compile("<\\?xml\\s+version\\s*=\\s*\\S{5}\\s+encoding\\s*=\\s*['\"]([^'\"]*)");
    private static final Charset EBCDIC = Charset.forName("IBM037");

    /** What the first bytes can show (XML 1.0, appendix F). UTF-32LE's begin like UTF-16LE's. */
    private static final List<Charset> UNICODE =
            List.of(
                    UTF_8,
                    Charset.forName("UTF-32BE"),
                    Charset.forName("UTF-32LE"),
                    UTF_16BE,
                    UTF_16LE);

    private XmlText() {}

    /** The document's characters, with no byte order mark, and declared as UTF-8. */
    public static String decode(byte[] bytes) throws Refusal {
        Charset charset = charsetOf(bytes);
        ByteBuffer source = ByteBuffer.wrap(bytes);
        String text;
        try {
            text = withoutMark(charset.newDecoder().decode(source).toString());
        } catch (CharacterCodingException e) {
            String before = new String(bytes, 0, source.position(), charset);
            throw new Refusal(
                    "byte 0x%02X on line %d is not valid %s; declare the encoding that it is in"
                            .formatted(source.get(), (before + ".").lines().count(), charset));
        }
        Matcher declared = ENCODING.matcher(text);
        if (!declared.lookingAt() || declared.group(1).equalsIgnoreCase("UTF-8")) {
            return text;
        }
        return text.substring(0, declared.start(1)) + "UTF-8" + text.substring(declared.end(1));
    }

    /** Whether a file's first bytes are those of XML. */
    public static boolean isStartOfXml(byte[] start) {
        return UNICODE.stream()
                .map(charset -> withoutMark(new String(start, charset)))
                .anyMatch(text -> text.stripLeading().startsWith("<"));
    }

    private static Charset charsetOf(byte[] bytes) throws Refusal {
        Optional<Charset> shown =
                UNICODE.stream().filter(charset -> shows(bytes, charset)).findFirst();
        Charset family = shown.orElse(startsWith(bytes, "<?xml", EBCDIC) ? EBCDIC : UTF_8);
        Matcher declaration = ENCODING.matcher(withoutMark(new String(bytes, family)));
        if (!declaration.lookingAt()) {
            return shown.orElse(UTF_8);
        }
        String name = declaration.group(1);
        Charset declared;
        try {
            declared = Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw new Refusal("the XML declares an unknown encoding: " + name);
        }
        if (shown.isEmpty()) {
            if (!new String(bytes, 0, declaration.end(), declared).startsWith("<?xml")) {
                throw new Refusal("the XML declares " + name + ", but is not saved in it");
            }
            return declared;
        }
        // "UTF-16" leaves the byte order open. And ASCII after a mark reads the same either way.
        if (!withoutByteOrder(declared).equals(withoutByteOrder(family))
                && !readAlike(bytes, family, declared)) {
            throw new Refusal("the XML declares " + name + ", but is saved as " + family);
        }
        return family;
    }

    private static boolean shows(byte[] bytes, Charset charset) {
        return startsWith(bytes, BYTE_ORDER_MARK, charset)
                || !charset.equals(UTF_8) && startsWith(bytes, "<", charset);
    }

    private static boolean readAlike(byte[] bytes, Charset marked, Charset declared) {
        int start = Math.min(bytes.length, BYTE_ORDER_MARK.getBytes(marked).length);
        int length = bytes.length - start;
        return new String(bytes, start, length, marked)
                .equals(new String(bytes, start, length, declared));
    }

    private static boolean startsWith(byte[] bytes, String text, Charset charset) {
        byte[] start = text.getBytes(charset);
        return bytes.length >= start.length
                && Arrays.equals(bytes, 0, start.length, start, 0, start.length);
    }

    private static String withoutMark(String text) {
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    private static String withoutByteOrder(Charset charset) {
        return charset.name().replaceFirst("[BL]E$", "");
    }
}
