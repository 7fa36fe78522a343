// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/** The one owner of a native request. Closing it wipes the request's operands and result. */
final class Request implements AutoCloseable {
    private static final MethodHandle IS_VIRTUAL = findIsVirtual();

    private final long address = LibEccp.newRequest();
    private int status;

    /** Like the other methods that take a private key, this wipes the array. */
    Request sign(Curve curve, byte[] privateKey, byte[] digest) {
        return prepared(LibEccp.prepareSign(address, curve.id(), privateKey, digest), privateKey);
    }

    Request publicKey(Curve curve, byte[] privateKey) {
        return prepared(LibEccp.preparePublicKey(address, curve.id(), privateKey), privateKey);
    }

    Request ecdh(Curve curve, byte[] privateKey, byte[] peerKey) {
        return prepared(LibEccp.prepareEcdh(address, curve.id(), privateKey, peerKey), privateKey);
    }

    Request x25519PublicKey(byte[] privateKey) {
        return prepared(
                LibEccp.preparePublicKey(address, LibEccp.CURVE_X25519, privateKey), privateKey);
    }

    Request x25519(byte[] privateKey, byte[] peerKey) {
        return prepared(
                LibEccp.prepareEcdh(address, LibEccp.CURVE_X25519, privateKey, peerKey),
                privateKey);
    }

    Request verify(Curve curve, byte[] publicKey, byte[] digest, byte[] signature) {
        status = LibEccp.prepareVerify(address, curve.id(), publicKey, digest, signature);
        return this;
    }

    /** Waits for the outcome, through any interrupt, and returns libeccp's status. */
    int run() {
        if (status == LibEccp.OK) {
            if (onVirtualThread()) {
                Reaper.await(address);
            } else {
                LibEccp.run(address);
            }
            status = LibEccp.status(address);
        }
        return status;
    }

    byte[] result() {
        return LibEccp.result(address);
    }

    /** Counts the request as failed, and says why it did. */
    String reportFailure() {
        Health.FAILED.increment();
        return "eccp: " + NativeLibrary.text(LibEccp.explain(status));
    }

    @Override
    public void close() {
        LibEccp.freeRequest(address);
    }

    private Request prepared(int preparation, byte[] privateKey) {
        Arrays.fill(privateKey, (byte) 0);
        status = preparation;
        return this;
    }

    private static boolean onVirtualThread() {
        try {
            return (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static MethodHandle findIsVirtual() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException beforeVirtualThreads) {
            return MethodHandles.dropArguments(
                    MethodHandles.constant(boolean.class, false), 0, Thread.class);
        }
    }
}
