// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidParameterException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyPairGeneratorSpi;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.security.interfaces.ECKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.ECPrivateKeySpec;
import java.security.spec.ECPublicKeySpec;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Draws the private key from the caller's SecureRandom, and has the card derive the public key. The
 * keys are of the JDK's own classes, so they encode and serialise as any other, without this jar.
 */
final class EcKeyPairGenerator extends KeyPairGeneratorSpi {
    /** At least every second draw is in range, so only a stuck generator uses these up. */
    private static final int MAX_DRAWS = 128;

    private static volatile Curve jdkDefault;

    private Curve chosen;
    private SecureRandom random;

    /** Takes over for a curve that eccp lacks, if the JCA's own failover would not. */
    private KeyPairGenerator standIn;

    @Override
    public void initialize(int keySize, SecureRandom source) {
        if (!choose(Curves.find("P-" + keySize), source)) {
            KeyPairGenerator next =
                    displaced()
                            .orElseThrow(
                                    () ->
                                            new InvalidParameterException(
                                                    "eccp has no curve P-" + keySize));
            next.initialize(keySize, source);
            standIn = next;
        }
    }

    @Override
    public void initialize(AlgorithmParameterSpec parameters, SecureRandom source)
            throws InvalidAlgorithmParameterException {
        if (!choose(Curves.find(parameters), source)) {
            KeyPairGenerator next = displaced().orElseThrow(() -> unknown(parameters));
            next.initialize(parameters, source);
            standIn = next;
        }
    }

    @Override
    public KeyPair generateKeyPair() {
        if (chosen == null && standIn == null) {
            // Not initialised: the default curve is the one that the application had before.
            standIn = displaced().orElse(null);
            if (standIn != null) {
                Health.DECLINED.increment();
            }
        }
        if (standIn != null) {
            return standIn.generateKeyPair();
        }
        if (random == null) {
            random = new SecureRandom();
        }
        try {
            return generate(chosen != null ? chosen : defaultCurve());
        } catch (GeneralSecurityException e) {
            throw new ProviderException(e);
        }
    }

    private boolean choose(Optional<Curve> curve, SecureRandom source) {
        if (curve.isEmpty()) {
            Health.DECLINED.increment();
            return false;
        }
        chosen = curve.get();
        random = source;
        standIn = null;
        return true;
    }

    private KeyPair generate(Curve curve) throws GeneralSecurityException {
        byte[] scalar = new byte[curve.orderBytes()];
        try (Request request = new Request()) {
            draw(curve, scalar);
            if (request.publicKey(curve, scalar.clone()).run() != LibEccp.OK) {
                throw new ProviderException(request.reportFailure());
            }
            return toKeyPair(curve, scalar, curve.decode(request.result()));
        } finally {
            Arrays.fill(scalar, (byte) 0);
        }
    }

    /** By rejection, so it is uniform. */
    private void draw(Curve curve, byte[] scalar) {
        for (int draws = 0; draws < MAX_DRAWS; draws++) {
            random.nextBytes(scalar);
            scalar[0] &= (byte) (0xff >> (8 * scalar.length - curve.orderBits()));
            if (curve.isPrivateKey(scalar)) {
                return;
            }
        }
        throw new ProviderException("the SecureRandom gives no usable private key");
    }

    private static KeyPair toKeyPair(Curve curve, byte[] scalar, ECPoint point)
            throws GeneralSecurityException {
        KeyFactory factory = KeyFactory.getInstance("EC", Curves.JDK_PROVIDER);
        return new KeyPair(
                factory.generatePublic(new ECPublicKeySpec(point, curve.parameters())),
                factory.generatePrivate(
                        new ECPrivateKeySpec(new BigInteger(1, scalar), curve.parameters())));
    }

    /** It depends on the JDK's version and settings, and only a generated key shows it. */
    private static Curve defaultCurve() throws GeneralSecurityException {
        if (jdkDefault == null) {
            KeyPair sample =
                    KeyPairGenerator.getInstance("EC", Curves.JDK_PROVIDER).generateKeyPair();
            ECParameterSpec parameters = ((ECKey) sample.getPublic()).getParams();
            jdkDefault = Curves.find(parameters).orElseThrow(() -> unknown(parameters));
        }
        return jdkDefault;
    }

    /**
     * The generator that would be first without this one, if it extends KeyPairGenerator, as
     * BouncyCastle's does. The JCA's failover passes over those.
     */
    private static Optional<KeyPairGenerator> displaced() {
        List<Provider.Service> services = InstalledProviders.offering("KeyPairGenerator", "EC");
        if (services.size() < 2 || !InstalledProviders.startWithOurs(services)) {
            return Optional.empty();
        }
        try {
            Object next = services.get(1).newInstance(null);
            return next instanceof KeyPairGenerator skipped
                    ? Optional.of(skipped)
                    : Optional.empty();
        } catch (NoSuchAlgorithmException broken) {
            return Optional.empty();
        }
    }

    private static InvalidAlgorithmParameterException unknown(AlgorithmParameterSpec parameters) {
        Object curve =
                parameters instanceof ECGenParameterSpec named ? named.getName() : parameters;
        return new InvalidAlgorithmParameterException("eccp has no curve " + curve);
    }
}
