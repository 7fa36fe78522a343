// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The providers that would serve an algorithm if ours were not installed. Once the JCA has bound an
 * object to ours it tries no other, so we pass on whatever the card cannot do. A provider that is
 * not installed has displaced none, and passes nothing on.
 */
record NextProviders(Provider ours, String type, String algorithm) {
    /** Gets a provider's engine object, and initialises it. */
    interface Attempt<T, E extends GeneralSecurityException> {
        T on(Provider provider) throws E, NoSuchAlgorithmException;
    }

    NextProviders forAlgorithm(String other) {
        return new NextProviders(ours, type, other);
    }

    /** In the order in which the JCA tries them. */
    Stream<Provider.Service> services() {
        return Stream.of(Security.getProviders())
                .dropWhile(provider -> provider != ours)
                .skip(1)
                .map(this::serviceOf)
                .filter(Objects::nonNull);
    }

    /** The first one's service, or else SunEC's. */
    Optional<Provider.Service> first() {
        return services()
                .findFirst()
                .or(
                        () ->
                                Optional.ofNullable(Security.getProvider(Curves.JDK_PROVIDER))
                                        .map(jdk -> jdk.getService(type, algorithm)));
    }

    /** That service's implementation itself. */
    Object newInstance() throws NoSuchAlgorithmException {
        return first().orElseThrow(() -> new NoSuchAlgorithmException(algorithm + " needs SunEC"))
                .newInstance(null);
    }

    /**
     * Chooses as the JCA does: the first attempt that succeeds, or else the first one's exception.
     *
     * @param refusal is thrown if there is no provider to ask
     */
    <T, E extends GeneralSecurityException> T choose(Attempt<T, E> attempt, E refusal) throws E {
        Health.DECLINED.increment();
        Exception failure = null;
        for (Provider.Service service : services().toList()) {
            try {
                return attempt.on(service.getProvider());
            } catch (NoSuchAlgorithmException broken) {
                refusal.addSuppressed(broken);
            } catch (GeneralSecurityException | RuntimeException e) {
                failure = Objects.requireNonNullElse(failure, e);
            }
        }
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        @SuppressWarnings("unchecked") // an attempt throws no other checked exception
        E checked = (E) failure;
        throw Objects.requireNonNullElse(checked, refusal);
    }

    /** As {@link #choose}, but empty if no attempt succeeds. */
    <T> Optional<T> find(Attempt<T, GeneralSecurityException> attempt) {
        try {
            return Optional.of(choose(attempt, new GeneralSecurityException()));
        } catch (GeneralSecurityException | RuntimeException none) {
            return Optional.empty();
        }
    }

    /** The object that the caller would have had before giving a key. It does not count as work. */
    <T> Optional<T> displaced(Attempt<T, GeneralSecurityException> attempt) {
        for (Provider.Service service : (Iterable<Provider.Service>) services()::iterator) {
            try {
                return Optional.of(attempt.on(service.getProvider()));
            } catch (GeneralSecurityException lacksIt) {
                continue;
            }
        }
        return Optional.empty();
    }

    /** The JCA makes RSA's transformations, and JDK 17 also NONEwithRSA, from the bare cipher. */
    private Provider.Service serviceOf(Provider provider) {
        Provider.Service service = provider.getService(type, algorithm);
        boolean fromCipher = type.equals("Cipher") || algorithm.equals(RsaSignature.PREHASHED);
        return service == null && fromCipher ? provider.getService("Cipher", "RSA") : service;
    }
}
