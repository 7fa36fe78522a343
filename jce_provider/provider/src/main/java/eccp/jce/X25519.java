// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.PrivateKey;
import java.security.interfaces.XECPrivateKey;
import java.security.interfaces.XECPublicKey;

/** From the JCA's X25519 keys to RFC 7748's little-endian strings, which libeccp takes. */
final class X25519 {
    private X25519() {}

    /** A wrapped key, or else an XECPrivateKey that has its value. */
    static PrivateKey privateKey(Key key) throws InvalidKeyException {
        if (key instanceof WrappedKey.Xec wrapped) {
            return wrapped;
        }
        if (translate(key) instanceof XECPrivateKey own) {
            return own;
        }
        throw Keys.decline(key, "is not a private key");
    }

    static byte[] publicString(Key key) throws InvalidKeyException {
        byte[] u = new byte[Curve25519.BYTES];
        if (translate(key) instanceof XECPublicKey peer
                && FixedWidth.put(peer.getU(), u, 0, u.length)) {
            return FixedWidth.reversed(u);
        }
        throw Keys.decline(key, "is not a public key");
    }

    /** Takes the keys that SunEC takes, those too that offer nothing but their encoding. */
    private static Key translate(Key key) throws InvalidKeyException {
        try {
            return Curve25519.X25519.jdkFactory().translateKey(key);
        } catch (GeneralSecurityException | RuntimeException unusable) {
            throw Keys.decline(key, "is not an X25519 key that reveals its value");
        }
    }
}
