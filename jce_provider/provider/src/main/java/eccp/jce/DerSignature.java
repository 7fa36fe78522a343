// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.SignatureException;
import java.util.Arrays;
import java.util.Optional;

/** Converts between libeccp's r‖s and SEQUENCE { r, s }. The JDK exports no DER codec. */
final class DerSignature {
    private static final int INTEGER = 0x02;
    private static final int SEQUENCE = 0x30;
    private static final int ONE_LENGTH_BYTE = 0x81;

    private DerSignature() {}

    static byte[] encode(byte[] plain) {
        int width = plain.length / 2;
        return encode(new BigInteger(1, plain, 0, width), new BigInteger(1, plain, width, width));
    }

    /**
     * Empty if r or s does not fit in {@code width} bytes.
     *
     * @throws SignatureException unless this is the one DER encoding of two integers
     */
    static Optional<byte[]> decode(byte[] der, int width) throws SignatureException {
        BigInteger r;
        BigInteger s;
        try {
            ByteBuffer sequence = ByteBuffer.wrap(readValue(ByteBuffer.wrap(der)));
            r = new BigInteger(readValue(sequence));
            s = new BigInteger(readValue(sequence));
        } catch (BufferUnderflowException | NumberFormatException truncated) {
            throw malformed();
        }
        // Encoding it again settles tags, lengths, padding and trailing bytes at once.
        if (!Arrays.equals(der, encode(r, s))) {
            throw malformed();
        }
        byte[] plain = new byte[2 * width];
        boolean fits = FixedWidth.put(r, plain, 0, width) && FixedWidth.put(s, plain, width, width);
        return fits ? Optional.of(plain) : Optional.empty();
    }

    private static byte[] encode(BigInteger r, BigInteger s) {
        ByteArrayOutputStream integers = new ByteArrayOutputStream();
        write(integers, INTEGER, r.toByteArray());
        write(integers, INTEGER, s.toByteArray());
        ByteArrayOutputStream sequence = new ByteArrayOutputStream();
        write(sequence, SEQUENCE, integers.toByteArray());
        return sequence.toByteArray();
    }

    /** No curve's signature reaches 256 bytes, so a length takes one byte. */
    private static void write(ByteArrayOutputStream out, int tag, byte[] value) {
        out.write(tag);
        if (value.length > Byte.MAX_VALUE) {
            out.write(ONE_LENGTH_BYTE);
        }
        out.write(value.length);
        out.writeBytes(value);
    }

    private static byte[] readValue(ByteBuffer in) {
        in.get(); // the tag
        int length = Byte.toUnsignedInt(in.get());
        byte[] value = new byte[length == ONE_LENGTH_BYTE ? Byte.toUnsignedInt(in.get()) : length];
        in.get(value);
        return value;
    }

    private static SignatureException malformed() {
        return new SignatureException("the signature is not a DER sequence of two integers");
    }
}
