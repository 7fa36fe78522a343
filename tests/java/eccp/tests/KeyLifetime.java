// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;

import com.google.gson.Gson;

import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import javax.crypto.KeyAgreement;

/** Prints the C heap's growth for each key while objects hold keys, get others, and are dropped. */
final class KeyLifetime {
    private static final int USERS = 250;

    private record User(
            Signature signer, Signature verifier, KeyAgreement ecdh, KeyAgreement x25519) {
        static final int KEYS = 4;

        static User create() throws Exception {
            return new User(
                    Signature.getInstance(Jca.ECDSA, ECCP),
                    Signature.getInstance(Jca.ECDSA, ECCP),
                    KeyAgreement.getInstance("ECDH", ECCP),
                    KeyAgreement.getInstance("X25519", ECCP));
        }

        void init(KeyPair ec, KeyPair xdh) throws Exception {
            signer.initSign(ec.getPrivate());
            verifier.initVerify(ec.getPublic());
            ecdh.init(ec.getPrivate());
            x25519.init(xdh.getPrivate());
        }
    }

    private KeyLifetime() {}

    public static void main(String[] arguments) throws Exception {
        KeyPair ec = Jca.generate(Jca.SUN_EC, "secp256r1");
        KeyPair xdh = KeyPairGenerator.getInstance("X25519", Jca.SUN_EC).generateKeyPair();
        List<User> users = new ArrayList<>();
        for (int i = 0; i < USERS; i++) {
            users.add(User.create());
        }
        User.create().init(ec, xdh); // loads the classes

        long start = ProcessProbe.heapBytesAfterCollection();
        long held = initAll(users, ec, xdh);
        long replaced = initAll(users, ec, xdh);
        users.clear();
        long dropped = ProcessProbe.heapBytesAfterCollection();

        long keys = USERS * User.KEYS;
        Map<String, Long> growth =
                Map.of(
                        "held", (held - start) / keys,
                        "replaced", (replaced - held) / keys,
                        "dropped", (dropped - start) / keys);
        System.out.println(new Gson().toJson(growth));
    }

    private static long initAll(List<User> users, KeyPair ec, KeyPair xdh) throws Exception {
        for (User user : users) {
            user.init(ec, xdh);
        }
        return ProcessProbe.heapBytes();
    }
}
