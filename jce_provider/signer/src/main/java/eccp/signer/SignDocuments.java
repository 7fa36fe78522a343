// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Commands;
import eccp.documents.Documents;
import eccp.documents.Documents.Document;
import eccp.documents.Refusal;
import eccp.documents.Terminal;

import eu.europa.esig.dss.model.x509.CertificateToken;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;

@Command(
        name = SignDocuments.NAME,
        descriptionHeading = "%n",
        description = {
            "Sign documents on an eccp card.",
            "A PDF gets a PAdES signature, XML an enveloped XAdES signature, and any other file a"
                    + " detached CAdES signature, NAME.p7s. No document is saved below the level that"
                    + " was asked for. Running the same command again signs only what is missing."
        },
        parameterListHeading = "%nArguments:%n",
        optionListHeading = "%nOptions:%n",
        footerHeading = "%nEnvironment:%n",
        footer = {
            "  ECCP_DEVICE     Nodes or sockets, separated by commas. Default: /dev/eccp*.",
            "  ECCP_FALLBACK   If off, fail rather than sign in software without a card.",
            "  ECCP_PLAIN_RSA  If card, an RSA key that is not wrapped signs there too.",
            "  JAVA_HOME       The JDK or JRE to run. Default: the java in PATH."
        },
        mixinStandardHelpOptions = true,
        sortOptions = false,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:every document is signed",
            "1:some are not",
            "2:signing could not start"
        })
final class SignDocuments implements Callable<Integer> {
    static final String NAME = "eccp-sign-documents";

    private static final int ALL_SIGNED = 0;
    private static final int SOME_FAILED = 1;

    /** What has no meaning when no signature is made. */
    private static final List<String> ONLY_TO_SIGN =
            List.of(
                    "--key",
                    "--token",
                    "--slot",
                    "--certificate",
                    "--passphrase-file",
                    "--alias",
                    "--format",
                    "--detached",
                    "--field",
                    "--place",
                    "--font",
                    "--audit-log");

    @Spec private CommandSpec spec;

    @Mixin private KeyOptions keyOptions;

    @Option(
            names = "--out",
            required = true,
            paramLabel = "FOLDER",
            description = "Where the signed documents go. No file is ever replaced.")
    private Path outputFolder;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description =
                    "pades, xades, cades or asic-e, for every document. Default: by its name.")
    private String formatName;

    @Option(
            names = "--detached",
            description = "Save only signatures: XAdES for XML, and CAdES for any other file.")
    private boolean detached;

    @Mixin private LevelOptions levelOptions;

    @Option(
            names = "--extend",
            description =
                    "Sign nothing, but take the signatures that are there to --level. It needs no"
                            + " key. At LTA, it renews the archive time stamp.")
    private boolean extend;

    @Option(
            names = "--originals",
            paramLabel = "FOLDER",
            description =
                    "With --extend, the files that detached signatures cover. Default: beside"
                            + " them.")
    private Path originals;

    @Mixin private AppearanceOptions appearanceOptions;

    @Option(
            names = "--audit-log",
            paramLabel = "FILE",
            description = "Append a line of JSON for each signature.")
    private Path auditFile;

    @Option(
            names = "--jobs",
            paramLabel = "N",
            description =
                    "The most documents to sign at once, as memory allows. Default: four for each"
                            + " processor.")
    private int jobs = 4 * Runtime.getRuntime().availableProcessors();

    @Parameters(
            paramLabel = "INPUT",
            description = "A file, or a folder with all that is under it.")
    private Path input;

    public static void main(String[] arguments) {
        Commands.run(new SignDocuments(), arguments);
    }

    @Override
    public Integer call()
            throws Refusal, IOException, GeneralSecurityException, InterruptedException {
        if (jobs < 1) {
            throw new Refusal("--jobs must be at least 1");
        }
        List<Document> documents = withoutOwnFiles(Documents.find(input, outputFolder));
        Batch batch = extend ? extendAll(Extending.signedAmong(documents)) : signAll(documents);
        return batch.isComplete() ? ALL_SIGNED : SOME_FAILED;
    }

    /** A container would publish the key, and its own line would break a signature of the log. */
    private List<Document> withoutOwnFiles(List<Document> found) throws IOException, Refusal {
        List<Path> own =
                Stream.concat(keyOptions.secretFiles(), Stream.ofNullable(auditFile))
                        .filter(Files::exists)
                        .toList();
        List<Document> others = new ArrayList<>();
        for (Document each : found) {
            if (!isAmong(each.file(), own)) {
                others.add(each);
            }
        }
        if (others.isEmpty()) {
            throw new Refusal("there is nothing to sign but the key, its passphrase or the log");
        }
        return others;
    }

    private static boolean isAmong(Path file, List<Path> files) throws IOException {
        for (Path other : files) {
            if (Files.exists(file) && Files.isSameFile(file, other)) {
                return true;
            }
        }
        return false;
    }

    private Batch signAll(List<Document> documents)
            throws Refusal, IOException, GeneralSecurityException, InterruptedException {
        if (originals != null) {
            throw new Refusal("--originals needs --extend");
        }
        Function<Path, Format> formats = formats();
        TrustServices services = levelOptions.services();
        SigningKey key = keyOptions.load();
        key.weakness().ifPresent(Terminal::warn);
        List<CertificateToken> path = services.pathOf(key);
        Appearance appearance = appearanceOptions.appearance(key);
        if (appearance != null
                && documents.stream()
                        .noneMatch(each -> formats.apply(each.name()) == Format.PADES)) {
            throw new Refusal("only a PAdES signature can be visible, and no document gets one");
        }
        try (AuditLog log = auditFile == null ? null : new AuditLog(auditFile)) {
            var output = new OutputFolder(outputFolder, input, documents);
            var signing = new Signing(formats, key, path, services, appearance, log, output);
            SigningKey.Counts before = SigningKey.Counts.now();
            Batch batch = new Batch(documents, "signed").run(signing, jobs);
            Terminal.say(
                    "Signed %s into %s: %s.%s"
                            .formatted(
                                    batch.share(),
                                    outputFolder,
                                    key.placesSince(before),
                                    batch.remark()));
            return batch;
        }
    }

    private Batch extendAll(List<Document> documents)
            throws Refusal, IOException, InterruptedException {
        for (String option : ONLY_TO_SIGN) {
            if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
                throw new Refusal("--extend makes no signature, and takes no " + option);
            }
        }
        TrustServices services = levelOptions.services();
        if (services.level() == Level.B) {
            throw new Refusal("--extend needs --level T, LT or LTA, and --tsa URL");
        }
        var output = new OutputFolder(outputFolder, input, documents);
        var extending = new Extending(services, originals, output);
        Batch batch = new Batch(documents, "extended").run(extending, jobs);
        Terminal.say("Extended " + batch.share() + " into " + outputFolder + "." + batch.remark());
        return batch;
    }

    private Function<Path, Format> formats() throws Refusal {
        Format asked =
                formatName == null ? null : Format.NAMES.get(formatName.toLowerCase(Locale.ROOT));
        if (formatName != null && asked == null) {
            throw new Refusal("--format must be pades, xades, cades or asic-e");
        }
        if (detached && (asked == Format.PADES || asked == Format.ASIC_E)) {
            throw new Refusal(asked.title + " cannot be detached; use --format cades or xades");
        }
        return file -> Format.toSign(file, asked, detached);
    }
}
