// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.security.InvalidKeyException;
import java.util.Arrays;

/**
 * The one owner of a libeccp key, which is wiped and freed when this is closed or unreachable. The
 * lock keeps a program that shares a Signature between threads from using freed memory.
 */
final class NativeKey implements AutoCloseable {
    private static final Cleaner CLEANER = Cleaner.create();

    /** libeccp's number for the key's curve. */
    final int curve;

    private final Cleaner.Cleanable cleanable;

    /** The key that this one borrows, and so keeps reachable; otherwise null. */
    private final NativeKey lender;

    /** Zero once closed, which libeccp refuses. */
    private long address;

    private NativeKey(int curve, long created) {
        this.curve = curve;
        this.address = created;
        this.cleanable = CLEANER.register(this, () -> LibEccp.freeKey(created));
        this.lender = null;
    }

    private NativeKey(NativeKey lender) {
        this.curve = lender.curve;
        this.address = lender.address;
        this.cleanable = () -> {};
        this.lender = lender;
    }

    /** Wipes the array. */
    static NativeKey ofPrivate(int curve, byte[] privateKey) {
        try {
            return new NativeKey(curve, LibEccp.newKey(curve, privateKey, null));
        } finally {
            Arrays.fill(privateKey, (byte) 0);
        }
    }

    static NativeKey ofPublic(int curve, byte[] publicKey) {
        return new NativeKey(curve, LibEccp.newKey(curve, null, publicKey));
    }

    /** Wipes the arrays. */
    static NativeKey ofRsa(byte[][] numbers) throws InvalidKeyException {
        try {
            long created = LibEccp.newRsaKey(numbers);
            return new NativeKey(LibEccp.keyCurve(created), created);
        } finally {
            for (byte[] number : numbers) {
                Arrays.fill(number, (byte) 0);
            }
        }
    }

    static NativeKey ofWrapped(byte[] blob) throws InvalidKeyException {
        long created = LibEccp.newWrappedKey(blob);
        return new NativeKey(LibEccp.keyCurve(created), created);
    }

    /** A handle with a lock of its own, whose closing frees nothing. Never close the lender. */
    NativeKey lend() {
        return new NativeKey(this);
    }

    synchronized byte[] publicKey() {
        try {
            return LibEccp.keyPublic(address);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Copies the key and the inputs into a native request, and returns libeccp's status. */
    synchronized int prepare(long request, Operation operation, byte[]... inputs) {
        try {
            return LibEccp.prepare(request, operation.number, address, inputs);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public synchronized void close() {
        address = 0;
        cleanable.clean();
    }
}
