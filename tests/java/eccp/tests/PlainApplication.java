// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;

import eccp.jce.CardHealth;
import eccp.jce.EccpProvider;
import eccp.jce.Health;

import java.nio.file.Files;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Security;
import java.security.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import javax.crypto.KeyAgreement;

/** Does each operation once without naming a provider, and prints who did it, and the health. */
final class PlainApplication {
    private PlainApplication() {}

    public static void main(String[] arguments) throws Exception {
        // This loads the providers from inside a class initialiser of the JDK's.
        Files.delete(Files.createTempFile("application", null));

        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        KeyPair pair = generator.generateKeyPair();

        Signature signature = Signature.getInstance(Jca.ECDSA);
        signature.initSign(pair.getPrivate());
        byte[] signed = signature.sign();
        assertTrue(Jca.verify(Jca.SUN_EC, Jca.ECDSA, pair.getPublic(), new byte[0], signed));
        signature.initVerify(pair.getPublic());
        assertTrue(signature.verify(signed));

        KeyAgreement agreement = KeyAgreement.getInstance("ECDH");
        agreement.init(pair.getPrivate());
        agreement.doPhase(pair.getPublic(), true);
        assertArrayEquals(
                Jca.agree(Jca.SUN_EC, pair.getPrivate(), pair.getPublic()),
                agreement.generateSecret());

        Health health = EccpProvider.health();
        System.out.println(
                new Gson()
                        .toJson(
                                Map.of(
                                        "first", Security.getProviders()[0].getName(),
                                        "services", Security.getProviders()[0].getServices().size(),
                                        "used",
                                                List.of(
                                                        generator.getProvider().getName(),
                                                        signature.getProvider().getName(),
                                                        agreement.getProvider().getName()),
                                        "state", health.state(),
                                        "trouble", health.trouble().orElse(""),
                                        "preferred", health.isPreferred(),
                                        "on_card", health.onCard(),
                                        "in_software", health.inSoftware(),
                                        "checksum_errors", checksumErrors(health))));
    }

    /** As the process counts them, and then each card's driver and the card itself. */
    private static List<Long> checksumErrors(Health health) {
        List<Long> counts = new ArrayList<>(List.of(health.checksumErrors()));
        for (CardHealth card : health.cards()) {
            counts.add(card.checksumErrors());
            counts.add(card.corrupted());
        }
        return counts;
    }
}
