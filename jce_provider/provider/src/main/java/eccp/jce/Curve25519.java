// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.Provider;
import java.security.PublicKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.EdECPoint;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.EdECPublicKeySpec;
import java.security.spec.KeySpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.security.spec.XECPrivateKeySpec;
import java.security.spec.XECPublicKeySpec;

/** The two algorithms on this curve, and the JCA's keys for the strings that libeccp gives. */
enum Curve25519 {
    X25519(Contract.ALGORITHM_X25519, NamedParameterSpec.X25519) {
        @Override
        KeySpec publicSpec(BigInteger u) {
            return new XECPublicKeySpec(parameters, u);
        }

        @Override
        KeySpec privateSpec(byte[] scalar) {
            return new XECPrivateKeySpec(parameters, scalar);
        }
    },
    ED25519(Contract.ALGORITHM_ED25519, NamedParameterSpec.ED25519) {
        @Override
        KeySpec publicSpec(BigInteger encoded) {
            EdECPoint point = new EdECPoint(encoded.testBit(BITS), encoded.clearBit(BITS));
            return new EdECPublicKeySpec(parameters, point);
        }

        @Override
        KeySpec privateSpec(byte[] seed) {
            return new EdECPrivateKeySpec(parameters, seed);
        }
    };

    static final int BITS = 255;
    static final int BYTES = 32;

    /** libeccp's number. */
    final int id;

    final NamedParameterSpec parameters;

    Curve25519(int id, NamedParameterSpec parameters) {
        this.id = id;
        this.parameters = parameters;
    }

    /** Takes the public key's string as a little-endian number. */
    abstract KeySpec publicSpec(BigInteger encoded);

    abstract KeySpec privateSpec(byte[] privateString);

    boolean isNamedBy(AlgorithmParameterSpec given) {
        return given instanceof NamedParameterSpec named
                && parameters.getName().equalsIgnoreCase(named.getName());
    }

    KeyFactory jdkFactory() throws GeneralSecurityException {
        return KeyFactory.getInstance(parameters.getName(), Curves.JDK_PROVIDER);
    }

    PublicKey publicKey(byte[] publicString) throws GeneralSecurityException {
        BigInteger encoded = new BigInteger(1, FixedWidth.reversed(publicString));
        return jdkFactory().generatePublic(publicSpec(encoded));
    }

    KeyPair keyPair(byte[] privateString, byte[] publicString, Provider keyClasses)
            throws GeneralSecurityException {
        PublicKey publicKey = publicKey(publicString);
        if (BouncyCastleKeys.areMadeBy(keyClasses)) {
            KeySpec spec = new X509EncodedKeySpec(publicKey.getEncoded());
            return BouncyCastleKeys.curve25519(
                    keyClasses, parameters.getName(), spec, privateString);
        }
        return new KeyPair(publicKey, jdkFactory().generatePrivate(privateSpec(privateString)));
    }
}
