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
import java.util.Iterator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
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

    /** What the caller has asked for. The random generator may be null. */
    private record Order(
            Function<Provider, Optional<OnCard>> onCard,
            SecureRandom random,
            Initialization initialization) {
        /** SunEC encodes the card's keys, whoever's classes they end in. */
        Optional<OnCard> onCardInPlaceOf(Provider provider) {
            return sunEc() == null ? Optional.empty() : onCard.apply(provider);
        }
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
        Initialization bySize = generator -> generator.initialize(keySize, random);
        try {
            choose(new Order(provider -> onCard(keySize), random, bySize));
        } catch (InvalidAlgorithmParameterException e) {
            throw new InvalidParameterException("eccp has no curve of " + keySize + " bits");
        }
    }

    @Override
    public void initialize(AlgorithmParameterSpec parameters, SecureRandom random)
            throws InvalidAlgorithmParameterException {
        Initialization byParameters = generator -> generator.initialize(parameters, random);
        choose(new Order(provider -> onCard(parameters), random, byParameters));
    }

    @Override
    public KeyPair generateKeyPair() {
        try {
            if (source == null) {
                choose(new Order(this::onCardByDefault, null, generator -> {}));
            }
        } catch (InvalidAlgorithmParameterException e) {
            throw new ProviderException(e);
        }
        return source.get();
    }

    private void choose(Order order) throws InvalidAlgorithmParameterException {
        Iterator<Provider.Service> services = next.services().iterator();
        Delegate delegate;
        try {
            delegate = findDelegate(services, order.initialization, null);
        } catch (InvalidAlgorithmParameterException | RuntimeException refused) {
            Optional<OnCard> card = order.onCardInPlaceOf(sunEc());
            if (card.isEmpty()) {
                Health.DECLINED.increment();
                throw refused;
            }
            useCard(card.get(), order.random, sunEc());
            return;
        }
        use(delegate, order, services);
    }

    private void use(Delegate delegate, Order order, Iterator<Provider.Service> later) {
        // Any other provider's keys may be special: a token's must be born in the token.
        boolean keysAreKnown =
                delegate.provider == sunEc() || BouncyCastleKeys.areMadeBy(delegate.provider);
        Optional<OnCard> card = order.onCardInPlaceOf(delegate.provider);
        if (card.isPresent() && keysAreKnown && !wouldChangeKeysFrom(order.random)) {
            useCard(card.get(), order.random, delegate.provider);
        } else {
            Health.DECLINED.increment();
            source = () -> generateOrFailOver(delegate, order, later);
        }
    }

    /** As the JCA, which also moves on from a generator that throws when it is asked for a key. */
    private KeyPair generateOrFailOver(
            Delegate delegate, Order order, Iterator<Provider.Service> later) {
        try {
            return delegate.generator.generateKeyPair();
        } catch (RuntimeException failure) {
            if (delegate.generator instanceof KeyPairGenerator) {
                throw failure;
            }
            try {
                use(findDelegate(later, order.initialization, failure), order, later);
            } catch (InvalidAlgorithmParameterException none) {
                throw failure;
            }
            return source.get();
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

    /**
     * As the JCA: it fails over neither from nor to a subclass of KeyPairGenerator, and throws the
     * first failure. {@code earlier} is null if there has been none.
     */
    private static Delegate findDelegate(
            Iterator<Provider.Service> services, Initialization initialization, Exception earlier)
            throws InvalidAlgorithmParameterException {
        Exception failure = earlier;
        while (services.hasNext()) {
            Provider.Service service = services.next();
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
