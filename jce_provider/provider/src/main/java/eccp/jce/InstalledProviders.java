// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Where this provider stands among the JVM's. */
final class InstalledProviders {
    private InstalledProviders() {}

    /**
     * In the order in which the JCA tries them. {@link Security#getProviders(String)} will not do:
     * it reads properties, and BouncyCastle withdraws one for a moment when its service is first
     * used.
     */
    static List<Provider.Service> offering(String type, String algorithm) {
        return Stream.of(Security.getProviders())
                .map(provider -> provider.getService(type, algorithm))
                .filter(Objects::nonNull)
                .toList();
    }

    static boolean startWithOurs(List<Provider.Service> services) {
        return !services.isEmpty() && services.get(0).getProvider() instanceof EccpProvider;
    }
}
