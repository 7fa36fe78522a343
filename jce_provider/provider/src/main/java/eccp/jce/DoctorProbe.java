// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Security;
import java.security.Signature;

/** Signs as an application does, and tells {@code eccp doctor} in one line where that ran. */
final class DoctorProbe {
    private DoctorProbe() {}

    public static void main(String[] arguments) throws GeneralSecurityException {
        System.out.println("outcome: " + outcome());
    }

    private static String outcome() throws GeneralSecurityException {
        Health health = EccpProvider.health();
        if (health.state() == Health.State.UNAVAILABLE) {
            return "unavailable " + health.trouble().orElseThrow();
        }
        if (health.state() != Health.State.CARD) {
            return "no-card " + health.trouble().orElseThrow();
        }
        boolean listed = Security.getProvider(EccpProvider.NAME) != null;
        EccpProvider.install();
        String provider = sign();
        if (!provider.equals(EccpProvider.NAME)) {
            return "not-first " + provider;
        }
        if (EccpProvider.health().onCard().get(Operation.SIGN) == 0) {
            return "no-card the card did not sign, and software stood in";
        }
        return (listed ? "first " : "unlisted ") + System.getProperty("java.home");
    }

    /** Returns the name of the provider that the JCA chose. */
    private static String sign() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        KeyPair pair = generator.generateKeyPair();
        Signature signature = Signature.getInstance("SHA256withECDSA");
        signature.initSign(pair.getPrivate());
        signature.sign();
        return signature.getProvider().getName();
    }
}
