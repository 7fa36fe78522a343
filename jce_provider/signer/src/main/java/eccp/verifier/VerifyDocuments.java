// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import static eccp.jce.Operation.VERIFY;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import eccp.documents.Commands;
import eccp.documents.Dss;
import eccp.documents.Progress;
import eccp.documents.Refusal;
import eccp.documents.Terminal;
import eccp.jce.EccpProvider;
import eccp.jce.Health;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

@Command(
        name = "eccp-verify-documents",
        descriptionHeading = "%n",
        description = {
            "Validate signed documents on an eccp card.",
            "It reads PAdES, XAdES, CAdES and ASiC-E, and prints a line for each signature, with"
                    + " its ETSI indication and the reason. NAME.p7s and NAME.xades are checked against"
                    + " NAME. It opens no file that a document names, and by default no address."
        },
        parameterListHeading = "%nArguments:%n",
        optionListHeading = "%nOptions:%n",
        footerHeading = "%nEnvironment:%n",
        footer = {
            "  ECCP_DEVICE    Nodes or sockets, separated by commas. Default: /dev/eccp*.",
            "  ECCP_FALLBACK  If off, fail rather than verify in software without a card.",
            "  JAVA_HOME      The JDK or JRE to run. Default: the java in PATH."
        },
        mixinStandardHelpOptions = true,
        sortOptions = false,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:every document is valid",
            "1:some are not, or are unsigned",
            "2:validation could not start"
        })
final class VerifyDocuments implements Callable<Integer> {
    private static final int ALL_VALID = 0;
    private static final int SOME_ARE_NOT = 1;

    @Option(
            names = "--trust",
            required = true,
            paramLabel = "FILE",
            description =
                    "Certificates to trust, in PEM or DER, or an EU trusted list. It may be"
                            + " repeated.")
    private List<Path> trust;

    @Option(
            names = "--list-signer",
            paramLabel = "FILE",
            description = "Certificates that may sign a trusted list. It may be repeated.")
    private List<Path> listSigners = new ArrayList<>();

    @Option(
            names = "--fetch-revocation",
            description =
                    "Ask the OCSP responders and CRL servers that trusted authorities' certificates"
                            + " name.")
    private boolean fetchRevocation;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "The longest wait for one answer from them. Default: 15.")
    private int timeoutSeconds = 15;

    @Option(
            names = "--allow-unknown-status",
            description = "Accept a certificate for which there is no revocation data.")
    private boolean allowUnknownStatus;

    @Option(
            names = "--at",
            paramLabel = "TIME",
            description = "Validate as of 2031-05-01 or 2031-05-01T12:00:00Z. Default: now.")
    private String timeText;

    @Option(
            names = "--originals",
            paramLabel = "FOLDER",
            description = "The files that detached signatures cover. Default: beside them.")
    private Path originals;

    @Option(
            names = "--json",
            description = "Print the results as JSON, and the progress on standard error.")
    private boolean json;

    @Option(
            names = "--report",
            paramLabel = "FOLDER",
            description = "Write report.html and report.json there, in place of earlier ones.")
    private Path reportFolder;

    @Option(
            names = "--jobs",
            paramLabel = "N",
            description =
                    "The most documents to validate at once, as memory allows. Default: four for"
                            + " each processor.")
    private int jobs = 4 * Runtime.getRuntime().availableProcessors();

    @Parameters(
            paramLabel = "PATH",
            arity = "1..*",
            description = "A file, or a folder with all that is under it.")
    private List<Path> paths;

    public static void main(String[] arguments) {
        // BouncyCastle would test each RSA modulus for primality, and take seconds over one list.
        System.setProperty("org.bouncycastle.rsa.max_mr_tests", "0");
        Commands.run(new VerifyDocuments(), arguments);
    }

    @Override
    public Integer call() throws Refusal, IOException {
        if (jobs < 1 || timeoutSeconds < 1) {
            throw new Refusal((jobs < 1 ? "--jobs" : "--timeout") + " must be at least 1");
        }
        Instant time = timeText == null ? Instant.now() : parseTime();
        List<Inbox.Item> items = Inbox.find(paths, originals, reportFolder);
        checkCard();
        Dss.useCard();
        Verifier verifier = verifier(time);
        if (reportFolder != null && !Files.isWritable(Files.createDirectories(reportFolder))) {
            throw new AccessDeniedException(reportFolder.toString());
        }
        Consumer<String> output = json ? Terminal::warn : Terminal::say;
        List<Result> results = checkAll(items, verifier, output);
        Health health = EccpProvider.health();
        var summary =
                new Summary(
                        time.truncatedTo(ChronoUnit.SECONDS),
                        trust.stream().map(Path::toString).toList(),
                        results,
                        health.onCard().get(VERIFY),
                        health.inSoftware().get(VERIFY) + Dss.verifiedByBouncyCastle());
        output.accept("Documents: " + summary.tally() + ". " + summary.verifications());
        report(summary);
        return summary.allValid() ? ALL_VALID : SOME_ARE_NOT;
    }

    private Instant parseTime() throws Refusal {
        try {
            return timeText.contains("T")
                    ? OffsetDateTime.parse(timeText).toInstant()
                    : LocalDate.parse(timeText).atStartOfDay().toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw new Refusal("--at must be written as 2031-05-01 or 2031-05-01T12:00:00Z");
        }
    }

    private static void checkCard() throws Refusal {
        Health health = EccpProvider.health();
        if (health.state() == Health.State.SOFTWARE) {
            Terminal.warn("Verifying in software: " + health.trouble().orElseThrow());
        } else if (health.state() != Health.State.CARD) {
            throw new Refusal(health.trouble().orElseThrow());
        }
    }

    private Verifier verifier(Instant time) throws IOException, Refusal {
        Verifier.Builder choices = Verifier.trusting(trust).listSigners(listSigners);
        if (fetchRevocation) {
            choices.fetchRevocation(Duration.ofSeconds(timeoutSeconds));
        }
        if (allowUnknownStatus) {
            choices.allowUnknownStatus();
        }
        if (timeText != null) {
            choices.at(time);
        }
        return choices.build();
    }

    private List<Result> checkAll(
            List<Inbox.Item> items, Verifier verifier, Consumer<String> output) {
        var progress = new Progress(items.size());
        ExecutorService pool = Executors.newFixedThreadPool(jobs);
        List<CompletableFuture<Result>> pending = new ArrayList<>();
        for (Inbox.Item item : items) {
            pending.add(
                    CompletableFuture.supplyAsync(
                            () -> {
                                Result result = item.checkWith(verifier);
                                progress.ended(result.file(), result.lines(), output);
                                return result;
                            },
                            pool));
        }
        pool.shutdown();
        return pending.stream().map(CompletableFuture::join).toList();
    }

    private void report(Summary summary) throws IOException {
        if (json) {
            JsonReport.write(
                    summary, new BufferedWriter(new OutputStreamWriter(System.out, UTF_8)));
        }
        if (reportFolder != null) {
            try (Writer data = replace("report.json");
                    Writer page = replace("report.html")) {
                JsonReport.write(summary, data);
                HtmlReport.write(summary, page);
            }
        }
    }

    /** A new file, so that a link in its place is not followed. */
    private Writer replace(String name) throws IOException {
        Path file = reportFolder.resolve(name);
        Files.deleteIfExists(file);
        return new BufferedWriter(
                new OutputStreamWriter(Files.newOutputStream(file, CREATE_NEW), UTF_8));
    }
}
