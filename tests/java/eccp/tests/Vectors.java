// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import com.google.gson.Gson;

import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.SignatureException;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Verifies a JSON list of signatures from standard input, and prints the list of verdicts. With the
 * argument "in-turn", it takes one at a time.
 */
final class Vectors {
    record Vector(String algorithm, String key, String message, String signature)
            implements Callable<Boolean> {
        @Override
        public Boolean call() throws Exception {
            HexFormat hex = HexFormat.of();
            PublicKey parsed =
                    KeyFactory.getInstance(algorithm.contains("ECDSA") ? "EC" : algorithm)
                            .generatePublic(new X509EncodedKeySpec(hex.parseHex(key)));
            try {
                return Jca.verify(
                        Jca.ECCP,
                        algorithm,
                        parsed,
                        hex.parseHex(message),
                        hex.parseHex(signature));
            } catch (SignatureException e) {
                if (!e.getMessage().contains("not a DER sequence")) {
                    throw e;
                }
                return false;
            }
        }
    }

    private Vectors() {}

    public static void main(String[] arguments) throws Exception {
        Gson json = new Gson();
        Callable<Boolean>[] vectors =
                json.fromJson(
                        new InputStreamReader(System.in, StandardCharsets.UTF_8), Vector[].class);
        List<Boolean> verdicts = new ArrayList<>();
        if (List.of(arguments).contains("in-turn")) {
            for (Callable<Boolean> vector : vectors) {
                verdicts.add(vector.call());
            }
        } else {
            verdicts.addAll(Parallel.run(Parallel.newPool(), Arrays.asList(vectors)));
        }
        System.out.println(json.toJson(verdicts));
    }
}
