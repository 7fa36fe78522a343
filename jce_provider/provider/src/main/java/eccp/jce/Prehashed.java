// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.MessageDigest;
import java.util.Arrays;

/** The hash of NONEwithECDSA: the start of its input. */
final class Prehashed extends MessageDigest {
    static final String NAME = "NONE";

    /** More than ECDSA reads on any curve. */
    private static final int HELD_BYTES = 128;

    private final byte[] held = new byte[HELD_BYTES];
    private int size;

    Prehashed() {
        super(NAME);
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
