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
import java.util.Arrays;

/** As {@link EcKeyPairGenerator}, for X25519. It declines X448, and the JCA then moves on. */
final class X25519KeyPairGenerator extends KeyPairGeneratorSpi {
    private static final String ONLY_X25519 = "X25519 is eccp's only curve for XDH";

    private SecureRandom random;

    @Override
    public void initialize(int keySize, SecureRandom source) {
        if (keySize != X25519.BITS) {
            Health.DECLINED.increment();
            throw new InvalidParameterException(ONLY_X25519);
        }
        random = source;
    }

    @Override
    public void initialize(AlgorithmParameterSpec parameters, SecureRandom source)
            throws InvalidAlgorithmParameterException {
        if (!X25519.isNamedBy(parameters)) {
            Health.DECLINED.increment();
            throw new InvalidAlgorithmParameterException(ONLY_X25519);
        }
        random = source;
    }

    @Override
    public KeyPair generateKeyPair() {
        if (random == null) {
            random = new SecureRandom();
        }
        byte[] scalar = new byte[X25519.BYTES];
        try (Request request = new Request()) {
            random.nextBytes(scalar);
            if (request.x25519PublicKey(scalar.clone()).run() != LibEccp.OK) {
                throw new ProviderException(request.reportFailure());
            }
            return X25519.keyPair(scalar, request.result());
        } catch (GeneralSecurityException e) {
            throw new ProviderException(e);
        } finally {
            Arrays.fill(scalar, (byte) 0);
        }
    }
}
