// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.charset.StandardCharsets.UTF_8;

import eccp.documents.Limit;
import eccp.documents.Refusal;
import eccp.documents.Terminal;

import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Gets a passphrase, which the caller wipes. */
final class Passphrase {
    private Passphrase() {}

    /** The first line. The file may be a pipe that stays open, or a device without an end. */
    static char[] read(Path file) throws IOException, Refusal {
        ByteBuffer line = ByteBuffer.allocate(Limit.PASSPHRASE.bytes);
        CharBuffer text = CharBuffer.allocate(line.capacity());
        InputStream in = Files.newInputStream(file);
        try (in) {
            int next;
            while ((next = in.read()) != -1 && next != '\n' && next != '\r') {
                Limit.PASSPHRASE.check("the first line of " + file, line.position() + 1);
                line.put((byte) next);
            }
            if (UTF_8.newDecoder().decode(line.flip(), text, true).isError()) {
                throw new Refusal(file + " is not UTF-8 text");
            }
            int start = text.get(0) == '\uFEFF' ? 1 : 0; // Notepad's byte order mark
            return Arrays.copyOfRange(text.array(), start, text.position());
        } catch (IOException e) {
            throw new Refusal(file + " cannot be read: " + Refusal.explain(e));
        } finally {
            Arrays.fill(line.array(), (byte) 0);
            Arrays.fill(text.array(), '\0');
        }
    }

    static char[] ask(Path keyFile) throws Refusal {
        Console console = System.console();
        String name = Terminal.printable(keyFile.toString());
        char[] typed = console == null ? null : console.readPassword("Passphrase for %s: ", name);
        if (typed == null) {
            throw new Refusal("no passphrase was given; without a terminal, use --passphrase-file");
        }
        return typed;
    }
}
