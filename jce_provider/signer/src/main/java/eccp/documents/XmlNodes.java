// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import static javax.xml.crypto.dsig.XMLSignature.XMLNS;

import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

import java.util.List;
import java.util.stream.IntStream;

import javax.xml.crypto.dsig.Transform;

/** Finds the parts of XML signatures. */
public final class XmlNodes {
    private XmlNodes() {}

    /** To check such a signature is to run a stranger's program, which need not end. */
    public static boolean hasXslt(Element signature) {
        return signatureParts(signature, "Transform").stream()
                .anyMatch(transform -> transform.getAttribute("Algorithm").equals(Transform.XSLT));
    }

    public static boolean isSignature(Node node) {
        return XMLNS.equals(node.getNamespaceURI()) && "Signature".equals(node.getLocalName());
    }

    public static boolean namesRoot(Element reference) {
        Element root = reference.getOwnerDocument().getDocumentElement();
        String uri = reference.getAttribute("URI");
        if (uri.isEmpty() || uri.equals("#xpointer(/)")) {
            return reference.hasAttribute("URI");
        }
        return List.of("Id", "ID", "id", "xml:id").stream()
                .anyMatch(id -> root.hasAttribute(id) && uri.equals("#" + root.getAttribute(id)));
    }

    public static List<Element> signatureParts(Element within, String name) {
        return elements(within.getElementsByTagNameNS(XMLNS, name));
    }

    public static List<Element> elements(NodeList nodes) {
        return IntStream.range(0, nodes.getLength())
                .mapToObj(index -> (Element) nodes.item(index))
                .toList();
    }
}
