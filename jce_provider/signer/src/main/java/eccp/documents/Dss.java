// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import eccp.jce.EccpProvider;

import eu.europa.esig.dss.spi.DSSSecurityProvider;

import org.bouncycastle.jce.provider.BouncyCastleProvider;

import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.security.Signature;
import java.util.List;

/**
 * Puts the ECDSA and Ed25519 of the European Commission's DSS on the card.
 *
 * <p>DSS asks BouncyCastle for everything, and BouncyCastle's certificates and CRLs look for a
 * provider of its own class under the name "BC". No other can stand in for it. So the JVM gets a
 * BouncyCastle whose services for them are {@link RoutedSignature}.
 */
public final class Dss {
    private static boolean routed;

    private Dss() {}

    /**
     * Call it at start-up, before any use of DSS. Signatures, certificates, time stamps, OCSP
     * responses and CRLs are then verified on the card, and keys from files sign on it.
     */
    public static void useCard() {
        EccpProvider.install();
        // Not the installed one, which would give the curves that it lacks to SunEC.
        use(new EccpProvider());
    }

    /** Gives DSS's ECDSA and Ed25519 to that provider. The first call in a JVM decides. */
    public static synchronized void use(Provider provider) {
        if (routed) {
            return;
        }
        Provider bouncyCastle = RoutedSignature.bouncyCastleOver(provider);
        try {
            Signature.getInstance("SHA256withECDSA", bouncyCastle);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(
                    "BouncyCastle's class loader must also see this jar", e);
        }
        Provider earlier = Security.getProvider(BouncyCastleProvider.PROVIDER_NAME);
        int position = earlier == null ? 0 : List.of(Security.getProviders()).indexOf(earlier) + 1;
        Security.removeProvider(BouncyCastleProvider.PROVIDER_NAME);
        Security.insertProviderAt(bouncyCastle, position); // 0 stands for the end
        DSSSecurityProvider.setSecurityProvider(bouncyCastle);
        routed = true;
    }

    /** This process's ECDSA and Ed25519 verifications with keys that the card does not take. */
    public static long verifiedByBouncyCastle() {
        return RoutedSignature.DECLINED.sum();
    }

    /**
     * DSS takes a card that fails for a signature that is wrong. Call this after a validation, on
     * its thread, to tell them apart.
     *
     * @throws Refusal if a verification could not be done since the last call
     */
    public static void checkVerificationsRan() throws Refusal {
        String failure = RoutedSignature.FAILURE.get();
        RoutedSignature.FAILURE.remove();
        if (failure != null) {
            throw new Refusal("a verification could not run: " + failure);
        }
    }
}
