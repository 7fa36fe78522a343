// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Refusal;
import eccp.documents.Revocation;
import eccp.documents.Servers;
import eccp.documents.Terminal;
import eccp.documents.Trust;

import picocli.CommandLine.Option;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The options that choose a level, and the servers that it takes. */
final class LevelOptions {
    private static final int MAX_TIMEOUT = 3600;

    @Option(
            names = "--level",
            paramLabel = "LEVEL",
            description =
                    "B; T, with a time stamp; LT, with revocation data too; or LTA, with an archive"
                            + " time stamp over all. Default: T with --tsa, else B.")
    private Level level;

    @Option(names = "--tsa", paramLabel = "URL", description = "An RFC 3161 time-stamp server.")
    private String tsa;

    @Option(
            names = "--trust",
            paramLabel = "FILE",
            description =
                    "Certificates, in PEM or DER, of the authorities behind the signer and the"
                            + " time-stamp server. LT and LTA need it. May be repeated.")
    private List<Path> trustFiles = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "The longest wait for a server's answer. Default: ${DEFAULT-VALUE}.")
    private int timeout = 15;

    TrustServices services() throws IOException, Refusal {
        Level chosen = level != null ? level : tsa != null ? Level.T : Level.B;
        Trust trust = new Trust(trustFiles);
        if (chosen == Level.B) {
            return new TrustServices(chosen, trust, null, null);
        }
        if (tsa == null) {
            throw new Refusal("--level " + chosen + " needs a time-stamp server: give --tsa URL");
        }
        URI address = Servers.address(tsa).orElse(null);
        if (address == null || address.getUserInfo() != null) {
            throw new Refusal("--tsa must be an http:// or https:// address, without a password");
        }
        if (timeout < 1 || timeout > MAX_TIMEOUT) {
            throw new Refusal("--timeout must be from 1 to " + MAX_TIMEOUT);
        }
        if (trust.isEmpty()) {
            if (chosen.includes(Level.LT)) {
                throw new Refusal(
                        "--level "
                                + chosen
                                + " needs the authorities' certificates: give --trust FILE");
            }
            Terminal.warn("Without --trust, a time stamp from any authority is accepted.");
        }
        Servers servers = new Servers(Duration.ofSeconds(timeout));
        return new TrustServices(
                chosen,
                trust,
                new TimeStampServer(address, servers, trust),
                new Revocation(servers));
    }
}
