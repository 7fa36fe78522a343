// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import static eccp.jce.Curve25519.BITS;
import static eccp.jce.Curve25519.BYTES;
import static eccp.jce.Curve25519.ED25519;

import java.math.BigInteger;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.PrivateKey;
import java.security.interfaces.EdECPrivateKey;
import java.security.interfaces.EdECPublicKey;
import java.util.Arrays;
import java.util.Set;

/** From the JCA's Ed25519 keys to RFC 8032's strings, which libeccp takes. */
final class Ed25519 {
    private static final BigInteger P = ONE.shiftLeft(BITS).subtract(BigInteger.valueOf(19));
    private static final BigInteger ORDER_8_Y =
            new BigInteger("7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7", 16);

    /** The y of each point of order 1, 2, 4 or 8. Only the first two have x = 0. */
    private static final Set<BigInteger> SMALL_ORDER_Y =
            Set.of(ONE, P.subtract(ONE), ZERO, ORDER_8_Y, P.subtract(ORDER_8_Y));

    private Ed25519() {}

    /** Throws if the key is not for the card. */
    static void check(Key key) throws InvalidKeyException {
        if (!(key instanceof PrivateKey)) {
            publicString(key);
        } else if (!(key instanceof WrappedKey.Ed)) {
            Arrays.fill(seed(key), (byte) 0);
        }
    }

    static NativeKey signer(PrivateKey key) throws InvalidKeyException {
        return key instanceof WrappedKey.Ed wrapped
                ? wrapped.toNative()
                : NativeKey.ofPrivate(ED25519.id, seed(key));
    }

    static NativeKey verifier(Key key) throws InvalidKeyException {
        return NativeKey.ofPublic(ED25519.id, publicString(key));
    }

    private static byte[] seed(Key key) throws InvalidKeyException {
        if (!(key instanceof EdECPrivateKey own) || !ED25519.isNamedBy(own.getParams())) {
            throw Keys.decline(key, "is not an Ed25519 private key");
        }
        return own.getBytes()
                .filter(seed -> seed.length == BYTES)
                .orElseThrow(() -> Keys.decline(key, "does not reveal its value"));
    }

    /**
     * The card accepts what OpenSSL accepts. SunEC also refuses a key that is not canonical, and
     * BouncyCastle one of small order, so the card gets neither kind.
     */
    private static byte[] publicString(Key key) throws InvalidKeyException {
        if (!(key instanceof EdECPublicKey peer) || !ED25519.isNamedBy(peer.getParams())) {
            throw Keys.decline(key, "is not an Ed25519 public key");
        }
        BigInteger y = peer.getPoint().getY();
        if (y.signum() < 0 || y.compareTo(P) >= 0 || SMALL_ORDER_Y.contains(y)) {
            throw Keys.decline(key, "has small order, or an encoding that is not canonical");
        }
        byte[] encoded = new byte[BYTES];
        FixedWidth.put(peer.getPoint().isXOdd() ? y.setBit(BITS) : y, encoded, 0, BYTES);
        return FixedWidth.reversed(encoded);
    }
}
