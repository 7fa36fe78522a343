// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import com.google.gson.Gson;

import eccp.jce.EccpProvider;

import java.security.Security;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * Runs each of {@link PlainCalls} and {@link RsaAndEdDsaCalls} without ECCP and then with it, and
 * prints both outcomes and the operations that the card did. The argument is BouncyCastle's place:
 * first, last or absent.
 */
final class Transparency {
    private record Comparison(String before, String after, long onCard) {}

    private Transparency() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, Callable<Object>> calls = new PlainCalls().all;
        calls.putAll(new RsaAndEdDsaCalls().all);
        switch (arguments[0]) {
            case "first" -> Security.insertProviderAt(Jca.bouncyCastle(), 1);
            case "last" -> Security.addProvider(Jca.bouncyCastle());
            default -> {}
        }
        Map<String, String> before = new LinkedHashMap<>();
        calls.forEach((name, call) -> before.put(name, outcome(call)));

        EccpProvider.install();
        Map<String, Comparison> report = new LinkedHashMap<>();
        calls.forEach(
                (name, call) -> {
                    long start = onCard();
                    report.put(
                            name,
                            new Comparison(before.get(name), outcome(call), onCard() - start));
                });
        System.out.println(new Gson().toJson(report));
    }

    private static String outcome(Callable<Object> call) {
        try {
            return String.valueOf(call.call());
        } catch (Exception e) {
            return "throws " + e.getClass().getName();
        }
    }

    private static long onCard() {
        return EccpProvider.health().onCard().values().stream().mapToLong(count -> count).sum();
    }
}
