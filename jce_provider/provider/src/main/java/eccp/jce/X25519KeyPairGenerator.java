// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Optional;

/** As {@link EcKeyPairGenerator}, for X25519. */
final class X25519KeyPairGenerator extends Generator {
    private static final Optional<OnCard> ON_CARD = Optional.of(X25519KeyPairGenerator::generate);

    X25519KeyPairGenerator(NextProviders next) {
        super(next);
    }

    @Override
    Optional<OnCard> onCard(int keySize) {
        return keySize == X25519.BITS ? ON_CARD : Optional.empty();
    }

    @Override
    Optional<OnCard> onCard(AlgorithmParameterSpec parameters) {
        return X25519.isNamedBy(parameters) ? ON_CARD : Optional.empty();
    }

    @Override
    Optional<OnCard> onCardByDefault(Provider provider) {
        return ON_CARD;
    }

    /** With every provider, the key is the next 32 bytes. */
    @Override
    boolean wouldChangeKeysFrom(SecureRandom random) {
        return false;
    }

    private static KeyPair generate(SecureRandom random, Provider keyClasses)
            throws GeneralSecurityException {
        byte[] scalar = new byte[X25519.BYTES];
        try {
            random.nextBytes(scalar);
            return X25519.keyPair(scalar, publicKeyOf(X25519.ID, scalar), keyClasses);
        } finally {
            Arrays.fill(scalar, (byte) 0);
        }
    }
}
