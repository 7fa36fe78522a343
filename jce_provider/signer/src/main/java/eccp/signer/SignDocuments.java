// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static eccp.jce.Operation.SIGN;

import eccp.jce.EccpProvider;
import eccp.jce.Health;
import eccp.signer.Documents.Document;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

@Command(
        name = SignDocuments.NAME,
        descriptionHeading = "%n",
        description = {
            "Sign documents on an eccp card.",
            "A PDF gets a PAdES signature, XML an enveloped XAdES signature, and any other file a"
                    + " detached CAdES signature, NAME.p7s."
        },
        parameterListHeading = "%nArguments:%n",
        optionListHeading = "%nOptions:%n",
        footerHeading = "%nEnvironment:%n",
        footer = {
            "  ECCP_DEVICE    Nodes or sockets, separated by commas. Default: /dev/eccp*.",
            "  ECCP_FALLBACK  If off, fail rather than sign in software without a card.",
            "  JAVA_HOME      The JDK or JRE to run. Default: the java in PATH."
        },
        mixinStandardHelpOptions = true,
        sortOptions = false,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:every document was signed",
            "1:some were not",
            "2:signing could not start"
        })
final class SignDocuments implements Callable<Integer> {
    static final String NAME = "eccp-sign-documents";

    private static final int ALL_SIGNED = 0;
    private static final int SOME_FAILED = 1;
    private static final int NOT_STARTED = 2;

    @Option(
            names = "--key",
            required = true,
            paramLabel = "FILE",
            description = "A PKCS#12 file with an EC key and its certificate.")
    private Path keyFile;

    @Option(
            names = "--passphrase-file",
            paramLabel = "FILE",
            description = "Its first line is the key's passphrase. Default: ask on the terminal.")
    private Path passphraseFile;

    @Option(
            names = "--alias",
            paramLabel = "NAME",
            description = "The key, if the file has several.")
    private String alias;

    @Option(
            names = "--out",
            required = true,
            paramLabel = "FOLDER",
            description = "Where the signed documents go. No file is ever replaced.")
    private Path outputFolder;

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
        CommandLine command =
                new CommandLine(new SignDocuments())
                        .setExpandAtFiles(false)
                        .setParameterExceptionHandler((mistake, typed) -> showUsage(mistake))
                        .setExecutionExceptionHandler((failure, failed, parsed) -> stop(failure));
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> System.exit(stop(failure)));
        command.getCommandSpec()
                .version(NAME + " " + SignDocuments.class.getPackage().getImplementationVersion());
        System.exit(command.execute(arguments));
    }

    @Override
    public Integer call()
            throws Refusal, IOException, GeneralSecurityException, InterruptedException {
        if (jobs < 1) {
            throw new Refusal("--jobs must be at least 1");
        }
        List<Document> documents = Documents.find(input, outputFolder);
        checkCard();
        SigningKey key = loadKey();
        key.weakness().ifPresent(Terminal::warn);
        OutputFolder output = new OutputFolder(outputFolder, input, documents);
        DocumentSigner signer = new DocumentSigner(key, output, new MemoryBudget());

        Health before = EccpProvider.health();
        int signed = signAll(signer, documents);
        Health after = EccpProvider.health();
        Terminal.say(
                String.format(
                        "Signed %d of %d into %s: %d on the card, %d in software.",
                        signed,
                        documents.size(),
                        outputFolder,
                        after.onCard().get(SIGN) - before.onCard().get(SIGN),
                        after.inSoftware().get(SIGN) - before.inSoftware().get(SIGN)));
        return signed == documents.size() ? ALL_SIGNED : SOME_FAILED;
    }

    private int signAll(DocumentSigner signer, List<Document> documents)
            throws InterruptedException {
        Progress progress = new Progress(documents.size());
        ExecutorService pool = Executors.newFixedThreadPool(jobs);
        for (Document document : documents) {
            pool.execute(
                    () -> {
                        try {
                            progress.signed(document, signer.sign(document));
                        } catch (Exception | OutOfMemoryError | StackOverflowError failure) {
                            progress.failed(document, failure);
                        }
                    });
        }
        pool.shutdown();
        pool.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS);
        return progress.signedCount();
    }

    private static void checkCard() throws Refusal {
        Health health = EccpProvider.health();
        if (health.state() == Health.State.SOFTWARE) {
            Terminal.warn("Signing in software: " + health.trouble().orElseThrow());
        } else if (health.state() != Health.State.CARD) {
            throw new Refusal(health.trouble().orElseThrow());
        }
    }

    private SigningKey loadKey() throws Refusal, IOException, GeneralSecurityException {
        char[] passphrase =
                passphraseFile != null ? Passphrase.read(passphraseFile) : Passphrase.ask(keyFile);
        try {
            return SigningKey.load(keyFile, passphrase, alias);
        } finally {
            Arrays.fill(passphrase, '\0');
        }
    }

    private static int showUsage(ParameterException mistake) {
        Terminal.warn(mistake.getMessage());
        mistake.getCommandLine().usage(System.err);
        return NOT_STARTED;
    }

    private static int stop(Throwable failure) {
        Terminal.warn(NAME + ": " + Refusal.explain(failure));
        return NOT_STARTED;
    }
}
