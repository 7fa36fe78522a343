// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.MessageDigest;
import java.util.Arrays;

/** The hash of NONEwithECDSA: its input, up to one byte more than is allowed. */
final class Prehashed extends MessageDigest {
    /** SunEC's limit. Longer input is a message, of which ECDSA would sign only the start. */
    static final int MAX_BYTES = 64;

    private final byte[] held = new byte[MAX_BYTES + 1];
    private int size;

    Prehashed() {
        super("NONE");
    }

    @Override
    protected void engineUpdate(byte input) {
        engineUpdate(new byte[] {input}, 0, 1);
    }

    @Override
    protected void engineUpdate(byte[] input, int offset, int length) {
        int taken = Math.min(length, held.length - size);
        System.arraycopy(input, offset, held, size, taken);
        size += taken;
    }

    @Override
    protected byte[] engineDigest() {
        byte[] digest = Arrays.copyOf(held, size);
        engineReset();
        return digest;
    }

    @Override
    protected void engineReset() {
        size = 0;
    }
}
