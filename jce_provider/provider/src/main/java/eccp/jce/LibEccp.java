// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidKeyException;

/**
 * The calls of eccp.h, one for one unless a comment says otherwise. The C side asserts that the
 * constants are the header's. Text crosses as bytes, because a path need not be valid UTF-8.
 */
final class LibEccp {
    static final int OK = Contract.STATUS_OK;
    static final int ERR_BAD_SIGNATURE = -Contract.STATUS_BAD_SIGNATURE;
    static final int ERR_BAD_POINT = -Contract.STATUS_BAD_POINT;
    static final int ERR_NO_CARD = -256;
    static final int ERR_RSA_INPUT = -275;

    static final int CURVE_NONE = 0;
    static final int CARD_SIMULATED = 1;
    static final int OP_LIMIT = Contract.OP_LIMIT;

    /** Indexes into the array that {@link #describeCard} fills. */
    static final int DESCRIPTION_CURVES = 0;

    static final int DESCRIPTION_FLAGS = 1;
    static final int DESCRIPTION_SIZE = 2;

    /** Indexes into the array of errors that {@link #readCardCounters} fills. */
    static final int ERRORS_CORRUPTED = 0;

    static final int ERRORS_CHECKSUM = 1;
    static final int ERRORS_SIZE = 2;

    /** The most that one {@link #reap} takes. */
    static final int REAP_BATCH = 64;

    private LibEccp() {}

    static native byte[] explain(int status);

    static native int curveAt(int index);

    static native byte[] curveName(int curve);

    static native byte[] curveOpensslName(int curve);

    /** Either half may be null. Throws ProviderException if libeccp refuses the key. */
    static native long newKey(int curve, byte[] privateKey, byte[] publicKey);

    /** Takes n, e, p, q, dP, dQ and qInv. Throws with libeccp's reason if the card cannot. */
    static native long newRsaKey(byte[][] numbers) throws InvalidKeyException;

    static native boolean plainRsaOnCard();

    static native void setPlainRsaOnCard(boolean on);

    /** Throws with libeccp's reason if the blob cannot be parsed. */
    static native long newWrappedKey(byte[] blob) throws InvalidKeyException;

    /** Permits every use that the curve has, and puts the blob in the array's first place. */
    static native int generateWrappedKey(int curve, byte[][] blob);

    static native void freeKey(long key);

    static native int keyCurve(long key);

    /** Null if the key has no public half. */
    static native byte[] keyPublic(long key);

    static native long newRequest();

    static native void freeRequest(long request);

    static native int prepare(long request, int op, long key, byte[][] inputs);

    static native int status(long request);

    /** The result of a request that succeeded. */
    static native byte[] result(long request);

    /** That result without its OAEP padding, or null if the padding is wrong. */
    static native byte[] oaepResult(long request, String hash, String mgf1Hash, byte[] label);

    static native int run(long request);

    static native long newQueue();

    static native int submit(long queue, long request);

    /** Sleeps until there is something to reap. */
    static native int reap(long queue, long[] requests);

    static native int cardCount();

    static native byte[] cardPath(int card);

    static native byte[] cardTrouble(int card);

    static native int describeCard(int card, long[] description);

    static native int readCardCounters(int card, long[] completed, long[] errors);

    static native boolean fallbackEnabled();

    /** Returns the count of checksum errors. */
    static native long readUsage(long[] onCard, long[] inSoftware);
}
