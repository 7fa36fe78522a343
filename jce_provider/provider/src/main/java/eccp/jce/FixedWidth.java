// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;

/** Public numbers as fields of bytes, which are big-endian until they are reversed. */
final class FixedWidth {
    private FixedWidth() {}

    /** Writes into a field of zeros. False if the number is negative or too wide. */
    static boolean put(BigInteger number, byte[] target, int offset, int width) {
        if (number.signum() < 0 || number.bitLength() > 8 * width) {
            return false;
        }
        byte[] bytes = number.toByteArray();
        int size = Math.min(bytes.length, width);
        System.arraycopy(bytes, bytes.length - size, target, offset + width - size, size);
        return true;
    }

    static byte[] reversed(byte[] bytes) {
        byte[] result = new byte[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            result[i] = bytes[bytes.length - 1 - i];
        }
        return result;
    }
}
