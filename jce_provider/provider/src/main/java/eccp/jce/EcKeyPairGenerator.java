// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.security.interfaces.ECKey;
import java.security.interfaces.ECPublicKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPrivateKeySpec;
import java.security.spec.ECPublicKeySpec;
import java.security.spec.KeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Optional;

/**
 * Draws the private key from the caller's SecureRandom, and has the card derive the public key. The
 * keys are of another provider's classes, so they encode and serialise without this jar.
 */
final class EcKeyPairGenerator extends Generator {
    /** At least every second draw is in range, so only a stuck generator uses these up. */
    private static final int MAX_DRAWS = 128;

    private static volatile ECParameterSpec jdkDefault;

    EcKeyPairGenerator(NextProviders next) {
        super(next);
    }

    @Override
    Optional<OnCard> onCard(int keySize) {
        return Curves.find("P-" + keySize).map(curve -> on(curve, null));
    }

    @Override
    Optional<OnCard> onCard(AlgorithmParameterSpec parameters) {
        return Curves.find(parameters).map(curve -> on(curve, parameters));
    }

    /** SunEC's depends on the JDK's version and settings, and only a generated key shows it. */
    @Override
    Optional<OnCard> onCardByDefault(Provider provider) {
        if (!provider.getName().equals(Curves.JDK_PROVIDER)) {
            return Optional.empty();
        }
        if (jdkDefault == null) {
            try {
                KeyPair sample = KeyPairGenerator.getInstance("EC", provider).generateKeyPair();
                jdkDefault = ((ECKey) sample.getPublic()).getParams();
            } catch (GeneralSecurityException e) {
                throw new ProviderException(e);
            }
        }
        return onCard(jdkDefault);
    }

    /**
     * Programs derive a key from a seed with SHA1PRNG or a class of their own, and each provider
     * has its own way from random bytes to a key.
     */
    @Override
    boolean wouldChangeKeysFrom(SecureRandom random) {
        return random != null
                && (random.getClass() != SecureRandom.class
                        || random.getAlgorithm().equalsIgnoreCase("SHA1PRNG"));
    }

    private static OnCard on(Curve curve, AlgorithmParameterSpec asked) {
        return (random, keyClasses) -> {
            byte[] scalar = new byte[curve.orderBytes()];
            try {
                draw(curve, random, scalar);
                ECPublicKey publicKey = curve.publicKey(publicKeyOf(curve.id(), scalar));
                return toKeyPair(curve, scalar, publicKey, asked, keyClasses);
            } finally {
                Arrays.fill(scalar, (byte) 0);
            }
        };
    }

    /** By rejection, so it is uniform. */
    private static void draw(Curve curve, SecureRandom random, byte[] scalar) {
        for (int draws = 0; draws < MAX_DRAWS; draws++) {
            random.nextBytes(scalar);
            scalar[0] &= (byte) (0xff >> (8 * scalar.length - curve.orderBits()));
            if (curve.isPrivateKey(scalar)) {
                return;
            }
        }
        throw new ProviderException("the SecureRandom gives no usable private key");
    }

    private static KeyPair toKeyPair(
            Curve curve,
            byte[] scalar,
            ECPublicKey publicKey,
            AlgorithmParameterSpec asked,
            Provider keyClasses)
            throws GeneralSecurityException {
        if (BouncyCastleKeys.areMadeBy(keyClasses)) {
            // It names the curve in the encoding only if it was given a name.
            KeySpec spec =
                    asked instanceof ECParameterSpec explicit
                            ? new ECPublicKeySpec(publicKey.getW(), explicit)
                            : new X509EncodedKeySpec(publicKey.getEncoded());
            return BouncyCastleKeys.ec(keyClasses, spec, scalar);
        }
        KeyFactory jdk = KeyFactory.getInstance("EC", Curves.JDK_PROVIDER);
        KeySpec spec = new ECPrivateKeySpec(new BigInteger(1, scalar), curve.parameters());
        return new KeyPair(publicKey, jdk.generatePrivate(spec));
    }
}
