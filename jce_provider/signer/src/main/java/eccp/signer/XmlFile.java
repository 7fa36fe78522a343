// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Limit;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;

import java.io.IOException;
import java.nio.file.Path;

/** The text of an XML file that is known to be well-formed, with memory for its tree. */
record XmlFile(String text, XmlTree tree) {
    // Upper bounds of memory: for the text in all its forms, and for a tag or attribute's nodes.
    static final int COPIES = 20;
    private static final int BYTES_PER_WIDE_CHARACTER = 16;
    private static final int BYTES_PER_NODE = 256;

    static XmlFile read(Path file, MemoryBudget.Share memory) throws IOException, Refusal {
        return parse(Limit.XML.read(file, memory, COPIES), memory);
    }

    /** The caller has declared {@link #COPIES} of the bytes. */
    static XmlFile parse(byte[] bytes, MemoryBudget.Share memory) throws IOException, Refusal {
        String text = XmlText.decode(bytes);
        memory.add(BYTES_PER_WIDE_CHARACTER * text.chars().filter(c -> c > 0x7f).count());
        memory.add(BYTES_PER_NODE * text.chars().filter(c -> c == '<' || c == '=').count());
        return new XmlFile(text, XmlTree.parse(text));
    }
}
