// SPDX-License-Identifier: BSD-2-Clause

import eccp.documents.Dss;
import eccp.jce.EccpProvider;
import eccp.jce.Operation;
import eccp.verifier.Result;
import eccp.verifier.Verifier;

import eu.europa.esig.dss.enumerations.SignatureAlgorithm;
import eu.europa.esig.dss.enumerations.SignatureLevel;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.model.SignatureValue;
import eu.europa.esig.dss.model.x509.CertificateToken;
import eu.europa.esig.dss.pades.PAdESSignatureParameters;
import eu.europa.esig.dss.pades.signature.PAdESService;
import eu.europa.esig.dss.spi.validation.CommonCertificateVerifier;

import org.bouncycastle.jce.provider.BouncyCastleProvider;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.Provider;
import java.security.Security;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Signs and validates documents with each provider in turn, and prints a line of JSON for each
 * round. They share one JVM, so that the compiler's progress and the machine's load favour none.
 *
 * <p>Usage: DocumentLoop ROUNDS DOCUMENTS TRUST KEY PASSPHRASE UNSIGNED_PDF SIGNED...
 */
final class DocumentLoop {
    private static final int THREADS = 4 * Runtime.getRuntime().availableProcessors();
    private static final List<Provider> PROVIDERS =
            List.of(new EccpProvider(), Security.getProvider("SunEC"), new BouncyCastleProvider());

    private static volatile Provider current = PROVIDERS.get(0);

    private static final class Current extends Provider {
        private static final long serialVersionUID = 1L;

        Current() {
            super("Current", "1", "Whichever provider has its turn");
        }

        @Override
        public Service getService(String type, String algorithm) {
            return current.getService(type, algorithm);
        }
    }

    private interface Job {
        void run(int index) throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        Dss.use(new Current());
        Verifier verifier = Verifier.trusting(List.of(Path.of(arguments[2]))).build();
        char[] passphrase = arguments[4].toCharArray();
        KeyStore store = KeyStore.getInstance(new File(arguments[3]), passphrase);
        var protection = new KeyStore.PasswordProtection(passphrase);
        var key =
                (KeyStore.PrivateKeyEntry)
                        store.getEntry(store.aliases().nextElement(), protection);
        byte[] pdf = Files.readAllBytes(Path.of(arguments[5]));
        List<Path> signed = Stream.of(arguments).skip(6).map(Path::of).toList();
        Map<String, Job> jobs =
                Map.of(
                        "sign", index -> sign(pdf, key),
                        "validate", index -> validate(verifier, signed.get(index % signed.size())));

        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try {
            for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
                for (String name : List.of("sign", "validate")) {
                    for (int turn = 0; turn < PROVIDERS.size(); turn++) {
                        current = PROVIDERS.get((round + turn) % PROVIDERS.size());
                        measure(name, jobs.get(name), Integer.parseInt(arguments[1]), pool);
                    }
                }
            }
        } finally {
            pool.shutdownNow();
        }
        if (Dss.verifiedByBouncyCastle() != 0) {
            throw new IllegalStateException("a provider declined a key");
        }
    }

    private static void sign(byte[] pdf, KeyStore.PrivateKeyEntry key) throws Exception {
        var parameters = new PAdESSignatureParameters();
        parameters.setSignatureLevel(SignatureLevel.PAdES_BASELINE_B);
        parameters.setDigestAlgorithm(SignatureAlgorithm.ECDSA_SHA256.getDigestAlgorithm());
        parameters.setSigningCertificate(
                new CertificateToken((X509Certificate) key.getCertificate()));
        var pades = new PAdESService(new CommonCertificateVerifier(true));
        var document = new InMemoryDocument(pdf);
        Signature ecdsa = Signature.getInstance("SHA256withECDSA", current);
        ecdsa.initSign(key.getPrivateKey());
        ecdsa.update(pades.getDataToSign(document, parameters).getBytes());
        var value = new SignatureValue(SignatureAlgorithm.ECDSA_SHA256, ecdsa.sign());
        pades.signDocument(document, parameters, value);
    }

    private static void validate(Verifier verifier, Path file) {
        Result result = verifier.verify(file);
        if (result.status() != Result.Status.VALID) {
            throw new IllegalStateException(file + ": " + result.lines());
        }
    }

    private static void measure(String name, Job job, int count, ExecutorService pool)
            throws Exception {
        List<Callable<Void>> calls =
                IntStream.range(0, count)
                        .<Callable<Void>>mapToObj(
                                index ->
                                        () -> {
                                            job.run(index);
                                            return null;
                                        })
                        .toList();
        long operations = operationsOnCard();
        long cpu = cpuNanoseconds();
        long start = System.nanoTime();
        for (Future<Void> call : pool.invokeAll(calls)) {
            call.get();
        }
        long elapsed = System.nanoTime() - start;
        cpu = cpuNanoseconds() - cpu;
        System.out.printf(
                "{\"job\": \"%s\", \"provider\": \"%s\", \"cpu_ms\": %s, \"per_second\": %s,"
                        + " \"on_card\": %s}%n",
                name,
                current.getName(),
                cpu / 1e6 / count,
                1e9 * count / elapsed,
                (double) (operationsOnCard() - operations) / count);
    }

    private static long operationsOnCard() {
        Map<Operation, Long> counts = EccpProvider.health().onCard();
        return counts.get(Operation.SIGN) + counts.get(Operation.VERIFY);
    }

    /** Of all threads but the compiler's, whose work ends in a service that runs for long. */
    private static long cpuNanoseconds() throws IOException {
        long total = 0;
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
            for (Path thread : threads.toList()) {
                if (!Files.readString(thread.resolve("comm")).contains("Compiler")) {
                    total +=
                            Long.parseLong(
                                    Files.readString(thread.resolve("schedstat")).split(" ")[0]);
                }
            }
        }
        return total;
    }
}
