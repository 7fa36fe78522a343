// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Limit;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;
import eccp.documents.XmlParser;

import java.io.IOException;
import java.nio.file.Path;

/** The text of an XML file that is known to be well-formed, with memory for its tree. */
record XmlFile(String text, XmlTree tree) {
    static XmlFile read(Path file, MemoryBudget.Share memory) throws IOException, Refusal {
        return parse(Limit.XML.read(file, memory, XmlParser.COPIES), memory);
    }

    /** The caller has declared {@link XmlParser#COPIES} of the bytes. */
    static XmlFile parse(byte[] bytes, MemoryBudget.Share memory) throws IOException, Refusal {
        String text = XmlParser.decode(bytes, memory);
        return new XmlFile(text, XmlTree.parse(text));
    }
}
