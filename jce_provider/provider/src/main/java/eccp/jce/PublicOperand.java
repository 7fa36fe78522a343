// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidKeyException;
import java.security.Key;
import java.security.interfaces.ECPublicKey;

/** A public key in libeccp's form. */
record PublicOperand(ECPublicKey key, Curve curve, byte[] point) {
    static PublicOperand of(Key key) throws InvalidKeyException {
        if (!(key instanceof ECPublicKey ecKey)) {
            throw Keys.decline(key, "is not an ECPublicKey");
        }
        Curve curve = Keys.curveOf(ecKey);
        return new PublicOperand(ecKey, curve, curve.encode(ecKey.getW()));
    }

    NativeKey toNative() {
        return NativeKey.ofPublic(curve.id(), point);
    }
}
