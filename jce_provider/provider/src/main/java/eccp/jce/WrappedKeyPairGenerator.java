// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidParameterException;
import java.security.KeyPair;
import java.security.KeyPairGeneratorSpi;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.RSAKeyGenParameterSpec;
import java.util.Optional;

/**
 * Has the card make wrapped keys, from its own randomness and the kernel's. Its algorithms have
 * names of their own, so no caller gets such a key unasked, and none that asks gets a plain one.
 */
abstract class WrappedKeyPairGenerator extends KeyPairGeneratorSpi {
    private final String refusal;

    /** libeccp's number. */
    private volatile int curve;

    private WrappedKeyPairGenerator(String name, int defaultCurve, String range) {
        this.refusal = name + " " + range;
        this.curve = defaultCurve;
    }

    abstract Optional<Integer> curveOf(int keySize);

    abstract Optional<Integer> curveOf(AlgorithmParameterSpec parameters);

    @Override
    public void initialize(int keySize, SecureRandom unused) {
        curve = curveOf(keySize).orElseThrow(() -> new InvalidParameterException(refusal));
    }

    @Override
    public void initialize(AlgorithmParameterSpec parameters, SecureRandom unused)
            throws InvalidAlgorithmParameterException {
        curve =
                curveOf(parameters)
                        .orElseThrow(() -> new InvalidAlgorithmParameterException(refusal));
    }

    @Override
    public KeyPair generateKeyPair() {
        byte[][] blob = new byte[1][];
        int status = LibEccp.generateWrappedKey(curve, blob);
        if (status != LibEccp.OK) {
            throw new ProviderException(Request.reportFailure(status));
        }
        try {
            WrappedKey key = WrappedKey.of(blob[0]);
            return new KeyPair(key.getPublicKey(), key);
        } catch (GeneralSecurityException e) {
            throw new ProviderException(e);
        }
    }

    static final class Ec extends WrappedKeyPairGenerator {
        static final String NAME = "WrappedEC";

        Ec() {
            super(NAME, Contract.ALGORITHM_P256, "has no such curve");
        }

        @Override
        Optional<Integer> curveOf(int keySize) {
            return Curves.find("P-" + keySize).map(Curve::id);
        }

        @Override
        Optional<Integer> curveOf(AlgorithmParameterSpec parameters) {
            return Curves.find(parameters).map(Curve::id);
        }
    }

    static final class OnCurve25519 extends WrappedKeyPairGenerator {
        private final Curve25519 only;

        OnCurve25519(Curve25519 only) {
            super(nameOf(only), only.id, "has only that curve");
            this.only = only;
        }

        static String nameOf(Curve25519 curve) {
            return "Wrapped" + curve.parameters.getName();
        }

        @Override
        Optional<Integer> curveOf(int keySize) {
            return keySize == Curve25519.BITS ? Optional.of(only.id) : Optional.empty();
        }

        @Override
        Optional<Integer> curveOf(AlgorithmParameterSpec parameters) {
            return only.isNamedBy(parameters) ? Optional.of(only.id) : Optional.empty();
        }
    }

    /** The card makes no primes. libeccp does, and unlike the JDK it can wipe them. */
    static final class Rsa extends WrappedKeyPairGenerator {
        static final String NAME = "WrappedRSA";

        Rsa() {
            super(NAME, Contract.ALGORITHM_RSA3072, "has only 2048, 3072 and 4096 bits, e = 65537");
        }

        @Override
        Optional<Integer> curveOf(int keySize) {
            return Optional.ofNullable(RsaKeys.SIZES.get(keySize));
        }

        @Override
        Optional<Integer> curveOf(AlgorithmParameterSpec parameters) {
            return parameters instanceof RSAKeyGenParameterSpec rsa
                            && RSAKeyGenParameterSpec.F4.equals(rsa.getPublicExponent())
                            && rsa.getKeyParams() == null
                    ? curveOf(rsa.getKeysize())
                    : Optional.empty();
        }
    }
}
