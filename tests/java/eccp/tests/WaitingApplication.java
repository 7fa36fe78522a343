// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import java.security.KeyPairGenerator;

/** Makes a key without naming a provider, and stays until its standard input ends. */
final class WaitingApplication {
    private WaitingApplication() {}

    public static void main(String[] arguments) throws Exception {
        String algorithm = arguments.length > 0 ? arguments[0] : "EC";
        KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        System.out.println("ready");
        System.in.readAllBytes();
    }
}
