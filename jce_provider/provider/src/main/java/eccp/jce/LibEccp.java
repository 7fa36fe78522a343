// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

/**
 * The calls of eccp.h, one for one unless a comment says otherwise. The C side asserts that the
 * constants are the header's. Text crosses as bytes, because a path need not be valid UTF-8.
 */
final class LibEccp {
    static final int OK = 0;
    static final int ERR_BAD_SIGNATURE = -1;
    static final int ERR_BAD_POINT = -5;
    static final int ERR_NO_CARD = -256;

    static final int CURVE_NONE = 0;
    static final int CURVE_X25519 = 29;
    static final int CARD_SIMULATED = 1;

    static final int OP_SIGN = 1;
    static final int OP_VERIFY = 2;
    static final int OP_KEYGEN = 3;
    static final int OP_ECDH = 4;
    static final int OP_SLOTS = 16;

    /** Places in the array that {@link #describeCard} fills. */
    static final int DESCRIPTION_CURVES = 0;

    static final int DESCRIPTION_FLAGS = 1;
    static final int DESCRIPTION_SIZE = 2;

    /** The most that one {@link #reap} takes. */
    static final int REAP_BATCH = 64;

    private LibEccp() {}

    static native byte[] explain(int status);

    static native int curveAt(int index);

    static native byte[] curveName(int curve);

    static native byte[] curveOpensslName(int curve);

    static native long newRequest();

    static native void freeRequest(long request);

    static native int prepareSign(long request, int curve, byte[] privateKey, byte[] digest);

    static native int prepareVerify(
            long request, int curve, byte[] publicKey, byte[] digest, byte[] signature);

    static native int preparePublicKey(long request, int curve, byte[] privateKey);

    static native int prepareEcdh(long request, int curve, byte[] privateKey, byte[] peerKey);

    static native int status(long request);

    /** The result of a request that succeeded. */
    static native byte[] result(long request);

    /** Submits a prepared request to a queue of its own, and sleeps until it is back. */
    static native void run(long request);

    static native long newQueue();

    static native int submit(long queue, long request);

    /** Sleeps until there is something to reap. */
    static native int reap(long queue, long[] requests);

    static native int cardCount();

    static native byte[] cardPath(int card);

    static native byte[] cardTrouble(int card);

    static native int describeCard(int card, long[] description);

    static native int readCardCounters(int card, long[] completed);

    static native boolean fallbackEnabled();

    static native void readUsage(long[] onCard, long[] inSoftware);
}
