// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidParameterException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyPairGeneratorSpi;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.security.Security;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Makes on the card the keys that the next provider would have made, and leaves it the others.
 *
 * <p>It extends KeyPairGenerator, not the SPI, to switch off the JCA's failover. That would leave
 * the card for good after one exception, silently, and it passes over BouncyCastle.
 */
abstract class Generator extends KeyPairGenerator {
    /** Makes keys on one curve, of the classes of SunEC or of BouncyCastle. */
    interface OnCard {
        KeyPair generate(SecureRandom random, Provider keyClasses) throws GeneralSecurityException;
    }

    private interface Initialization {
        void apply(KeyPairGeneratorSpi generator) throws InvalidAlgorithmParameterException;
    }

    private record Delegate(Provider provider, KeyPairGeneratorSpi generator) {}

    private final NextProviders next;
    private volatile Supplier<KeyPair> source;
    private volatile String requestedName;

    Generator(NextProviders next) {
        super(next.algorithm());
        this.next = next;
    }

    abstract Optional<OnCard> onCard(int keySize);

    abstract Optional<OnCard> onCard(AlgorithmParameterSpec parameters);

    /** For the curve that this provider's generator uses if it is not initialised. */
    abstract Optional<OnCard> onCardByDefault(Provider provider);

    /** Whether the caller may count on getting the same keys from it as without ECCP. */
    abstract boolean wouldChangeKeysFrom(SecureRandom random);

    /** The JCA gives any other generator the name by which it was asked for. */
    Generator requestedAs(String name) {
        requestedName = name;
        return this;
    }

    @Override
    public String getAlgorithm() {
        return Objects.requireNonNullElse(requestedName, super.getAlgorithm());
    }

    /** Has the card compute the public key. The caller's array stays as it is. */
    static byte[] publicKeyOf(int curve, byte[] privateKey) {
        try (NativeKey key = NativeKey.ofPrivate(curve, privateKey.clone());
                Request request = new Request()) {
            if (request.run(Operation.KEYGEN, key) != LibEccp.OK) {
                throw new ProviderException(request.reportFailure());
            }
            return request.result();
        }
    }

    @Override
    public void initialize(int keySize, SecureRandom random) {
        try {
            choose(onCard(keySize), random, generator -> generator.initialize(keySize, random));
        } catch (InvalidAlgorithmParameterException e) {
            throw new InvalidParameterException("eccp has no curve of " + keySize + " bits");
        }
    }

    @Override
    public void initialize(AlgorithmParameterSpec parameters, SecureRandom random)
            throws InvalidAlgorithmParameterException {
        choose(onCard(parameters), random, generator -> generator.initialize(parameters, random));
    }

    @Override
    public KeyPair generateKeyPair() {
        try {
            if (source == null) {
                Provider first =
                        next.services()
                                .findFirst()
                                .map(Provider.Service::getProvider)
                                .orElseGet(Generator::sunEc);
                choose(onCardByDefault(first), null, generator -> {});
            }
        } catch (InvalidAlgorithmParameterException e) {
            throw new ProviderException(e);
        }
        return source.get();
    }

    private void choose(Optional<OnCard> known, SecureRandom random, Initialization initialization)
            throws InvalidAlgorithmParameterException {
        // SunEC encodes the card's keys, whoever's classes they end in.
        Optional<OnCard> card = sunEc() == null ? Optional.empty() : known;
        Delegate delegate;
        try {
            delegate = findDelegate(initialization);
        } catch (InvalidAlgorithmParameterException | RuntimeException refused) {
            if (card.isEmpty()) {
                Health.DECLINED.increment();
                throw refused;
            }
            useCard(card.get(), random, sunEc());
            return;
        }
        // Any other provider's keys may be special: a token's must be born in the token.
        boolean keysAreKnown =
                delegate.provider == sunEc() || BouncyCastleKeys.areMadeBy(delegate.provider);
        if (card.isPresent() && keysAreKnown && !wouldChangeKeysFrom(random)) {
            useCard(card.get(), random, delegate.provider);
        } else {
            Health.DECLINED.increment();
            source = delegate.generator::generateKeyPair;
        }
    }

    private void useCard(OnCard card, SecureRandom given, Provider keyClasses) {
        SecureRandom random = Objects.requireNonNullElseGet(given, SecureRandom::new);
        source =
                () -> {
                    try {
                        return card.generate(random, keyClasses);
                    } catch (GeneralSecurityException e) {
                        throw new ProviderException(e);
                    }
                };
    }

    /** As the JCA: it fails over neither from nor to a subclass of KeyPairGenerator. */
    private Delegate findDelegate(Initialization initialization)
            throws InvalidAlgorithmParameterException {
        Exception failure = null;
        for (Provider.Service service : (Iterable<Provider.Service>) next.services()::iterator) {
            KeyPairGeneratorSpi generator;
            try {
                generator = (KeyPairGeneratorSpi) service.newInstance(null);
            } catch (NoSuchAlgorithmException broken) {
                continue;
            }
            boolean standsAlone = generator instanceof KeyPairGenerator;
            if (standsAlone && failure != null) {
                continue;
            }
            try {
                initialization.apply(generator);
                return new Delegate(service.getProvider(), generator);
            } catch (InvalidAlgorithmParameterException | RuntimeException e) {
                failure = Objects.requireNonNullElse(failure, e);
            }
            if (standsAlone) {
                break;
            }
        }
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        throw failure instanceof InvalidAlgorithmParameterException refusal
                ? refusal
                : new InvalidAlgorithmParameterException("eccp does not have this curve");
    }

    private static Provider sunEc() {
        return Security.getProvider(Curves.JDK_PROVIDER);
    }
}
