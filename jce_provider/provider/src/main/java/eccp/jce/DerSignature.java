// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.SignatureException;
import java.util.Arrays;
import java.util.Optional;

/** Converts between libeccp's r‖s and SEQUENCE { r, s }. */
final class DerSignature {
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
            ByteBuffer sequence = ByteBuffer.wrap(Der.readContents(ByteBuffer.wrap(der)));
            r = new BigInteger(Der.readContents(sequence));
            s = new BigInteger(Der.readContents(sequence));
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
        return Der.encode(
                Der.SEQUENCE,
                Der.encode(Der.INTEGER, r.toByteArray()),
                Der.encode(Der.INTEGER, s.toByteArray()));
    }

    private static SignatureException malformed() {
        return new SignatureException("the signature is not a DER sequence of two integers");
    }
}
