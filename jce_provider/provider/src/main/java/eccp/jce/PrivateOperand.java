// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.interfaces.ECPrivateKey;
import java.util.Arrays;

/** A private key that libeccp can use. It shares the key's own number, and keeps no copy. */
final class PrivateOperand {
    final ECPrivateKey key;
    final Curve curve;
    private final BigInteger scalar;

    private PrivateOperand(ECPrivateKey key) throws InvalidKeyException {
        this.key = key;
        this.curve = Keys.curveOf(key);
        this.scalar = scalarOf(key);
    }

    static PrivateOperand of(Key key) throws InvalidKeyException {
        if (!(key instanceof ECPrivateKey ecKey)) {
            throw Keys.decline(key, "is not an ECPrivateKey");
        }
        PrivateOperand operand = new PrivateOperand(ecKey);
        byte[] bytes = operand.scalar.toByteArray();
        boolean inRange = operand.scalar.signum() >= 0 && operand.curve.isPrivateKey(bytes);
        Arrays.fill(bytes, (byte) 0);
        if (!inRange) {
            throw Keys.decline(key, "is not between 1 and the order of " + operand.curve.name());
        }
        return operand;
    }

    NativeKey toNative() {
        return NativeKey.ofPrivate(curve.id(), scalar.toByteArray());
    }

    /** Some tokens' keys implement the interface, and then give null or throw. */
    private static BigInteger scalarOf(ECPrivateKey key) throws InvalidKeyException {
        BigInteger scalar;
        try {
            scalar = key.getS();
        } catch (RuntimeException withheld) {
            scalar = null;
        }
        if (scalar == null) {
            throw Keys.decline(key, "does not reveal its value");
        }
        return scalar;
    }
}
