// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.SignatureException;

/** The one owner of a native request. Closing it wipes the request's operands and result. */
final class Request implements AutoCloseable {
    private static final MethodHandle IS_VIRTUAL = findIsVirtual();

    private final long address = LibEccp.newRequest();
    private int status;

    /**
     * Waits for the outcome, through any interrupt, and returns libeccp's status. eccp.h lists the
     * inputs of each operation.
     */
    int run(Operation operation, NativeKey key, byte[]... inputs) {
        status = key.prepare(address, operation, inputs);
        if (status == LibEccp.OK) {
            status = onVirtualThread() ? Reaper.run(address) : LibEccp.run(address);
        }
        return status;
    }

    /** A signature of the digest, the message or the padded block, as the key's kind has it. */
    static byte[] sign(NativeKey key, byte[] input) throws SignatureException {
        try (Request request = new Request()) {
            if (request.run(Operation.SIGN, key, input) != LibEccp.OK) {
                throw new SignatureException(request.reportFailure());
            }
            return request.result();
        }
    }

    static boolean verify(NativeKey key, byte[] input, byte[] signature) throws SignatureException {
        try (Request request = new Request()) {
            return switch (request.run(Operation.VERIFY, key, signature, input)) {
                case LibEccp.OK -> true;
                case LibEccp.ERR_BAD_SIGNATURE, LibEccp.ERR_BAD_POINT -> false;
                default -> throw new SignatureException(request.reportFailure());
            };
        }
    }

    byte[] result() {
        return LibEccp.result(address);
    }

    /** Null if the padding is wrong. */
    byte[] oaepResult(String hash, String mgf1Hash, byte[] label) {
        return LibEccp.oaepResult(address, hash, mgf1Hash, label);
    }

    String reportFailure() {
        return reportFailure(status);
    }

    /** Counts an operation as failed, and says why it did. */
    static String reportFailure(int status) {
        Health.FAILED.increment();
        return "eccp: " + NativeLibrary.text(LibEccp.explain(status));
    }

    @Override
    public void close() {
        LibEccp.freeRequest(address);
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
