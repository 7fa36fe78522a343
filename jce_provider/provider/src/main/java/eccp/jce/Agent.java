// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.Security;

/** Installs the provider in a JVM that is started with {@code -javaagent:eccp.jar}. */
public final class Agent {
    private Agent() {}

    /** The JVM calls this before the application's main method. */
    public static void premain(String unused) {
        // Security properties may have listed it behind SunEC.
        Security.removeProvider(EccpProvider.NAME);
        EccpProvider.install();
    }
}
