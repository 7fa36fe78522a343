// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

/** {@code java -jar eccp.jar}: prints the health report, and exits with 0 if a card answers. */
final class HealthCommand {
    private HealthCommand() {}

    public static void main(String[] arguments) {
        Health health = EccpProvider.health();
        System.out.println(health);
        System.exit(health.state() == Health.State.CARD ? 0 : 1);
    }
}
