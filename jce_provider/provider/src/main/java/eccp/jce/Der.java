// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The little DER that signatures and keys need. The JDK exports no codec. */
final class Der {
    static final int INTEGER = 0x02;
    static final int BIT_STRING = 0x03;
    static final int OCTET_STRING = 0x04;
    static final int SEQUENCE = 0x30;
    static final int IMPLICIT = 0x80;
    static final int EXPLICIT = 0xa0;

    private static final int ONE_LENGTH_BYTE = 0x81;
    private static final int TWO_LENGTH_BYTES = 0x82;

    private Der() {}

    /** One element of less than 64 KiB. Wipes the parts, since they may hold a private key. */
    static byte[] encode(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        byte[] header;
        if (length <= Byte.MAX_VALUE) {
            header = new byte[] {(byte) tag, (byte) length};
        } else if (length <= 0xff) {
            header = new byte[] {(byte) tag, (byte) ONE_LENGTH_BYTE, (byte) length};
        } else {
            header =
                    new byte[] {
                        (byte) tag, (byte) TWO_LENGTH_BYTES, (byte) (length >> 8), (byte) length
                    };
        }
        ByteBuffer element = ByteBuffer.allocate(header.length + length).put(header);
        for (byte[] part : parts) {
            element.put(part);
            Arrays.fill(part, (byte) 0);
        }
        return element.array();
    }

    /**
     * The contents of the next element, whatever its tag.
     *
     * @throws BufferUnderflowException if it is cut short
     */
    static byte[] readContents(ByteBuffer in) {
        in.get();
        int first = Byte.toUnsignedInt(in.get());
        int length =
                switch (first) {
                    case ONE_LENGTH_BYTE -> Byte.toUnsignedInt(in.get());
                    case TWO_LENGTH_BYTES -> Short.toUnsignedInt(in.getShort());
                    default -> first;
                };
        byte[] contents = new byte[length];
        in.get(contents);
        return contents;
    }
}
