// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** As {@link EcKeyPairGenerator}, for X25519 or Ed25519. */
final class Curve25519KeyPairGenerator extends Generator {
    private final Curve25519 curve;
    private final boolean isForFamily;

    Curve25519KeyPairGenerator(Curve25519 curve, NextProviders next) {
        super(next);
        this.curve = curve;
        this.isForFamily = List.of("EdDSA", "XDH").contains(next.algorithm());
    }

    @Override
    Optional<OnCard> onCard(int keySize) {
        return onCardIf(keySize == Curve25519.BITS);
    }

    @Override
    Optional<OnCard> onCard(AlgorithmParameterSpec parameters) {
        return onCardIf(curve.isNamedBy(parameters));
    }

    /** That property can make Curve448 the default. BouncyCastle's EdDSA and XDH have none. */
    @Override
    Optional<OnCard> onCardByDefault(Provider provider) {
        if (BouncyCastleKeys.areMadeBy(provider) && isForFamily) {
            return Optional.empty();
        }
        return onCardIf(!System.getProperty("jdk.security.defaultKeySize", "").contains("448"));
    }

    /** With every provider, the key is the next 32 bytes. */
    @Override
    boolean wouldChangeKeysFrom(SecureRandom random) {
        return false;
    }

    private Optional<OnCard> onCardIf(boolean isThisCurve) {
        return isThisCurve ? Optional.of(this::generate) : Optional.empty();
    }

    private KeyPair generate(SecureRandom random, Provider keyClasses)
            throws GeneralSecurityException {
        byte[] secret = new byte[Curve25519.BYTES];
        try {
            random.nextBytes(secret);
            return curve.keyPair(secret, publicKeyOf(curve.id, secret), keyClasses);
        } finally {
            Arrays.fill(secret, (byte) 0);
        }
    }
}
