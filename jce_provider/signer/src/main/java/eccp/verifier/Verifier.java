// SPDX-License-Identifier: BSD-2-Clause
package eccp.verifier;

import eccp.documents.Documents.Document;
import eccp.documents.Dss;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;
import eccp.documents.Revocation;
import eccp.documents.Servers;

import eu.europa.esig.dss.diagnostic.SignatureWrapper;
import eu.europa.esig.dss.diagnostic.jaxb.XmlDiagnosticData;
import eu.europa.esig.dss.enumerations.ValidationLevel;
import eu.europa.esig.dss.spi.policy.SignaturePolicyProvider;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;
import eu.europa.esig.dss.spi.validation.CommonCertificateVerifier;
import eu.europa.esig.dss.spi.x509.ListCertificateSource;
import eu.europa.esig.dss.validation.SignedDocumentValidator;
import eu.europa.esig.dss.validation.executor.DocumentProcessExecutor;
import eu.europa.esig.dss.validation.reports.Reports;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Validates documents that come from strangers. It opens no address or file that a document names.
 * Any number of threads may share one. Call {@link Dss#useCard} first.
 */
public final class Verifier {
    /** In a signature. To build its chains may take a verification for each pair. */
    private static final int MAX_CERTIFICATES = 100;

    /** A verifier's choices. */
    public static final class Builder {
        private final List<Path> trust;
        private List<Path> listSigners = List.of();
        private Revocation revocation;
        private boolean allowUnknownStatus;
        private Instant time;

        private Builder(List<Path> trust) {
            this.trust = List.copyOf(trust);
        }

        /** Files of the certificates that may sign the trusted lists. */
        public Builder listSigners(List<Path> files) {
            listSigners = List.copyOf(files);
            return this;
        }

        /** Asks the OCSP responders and CRL servers that trusted authorities' certificates name. */
        public Builder fetchRevocation(Duration timeout) {
            revocation = new Revocation(new Servers(timeout));
            return this;
        }

        /** Accepts a certificate for which there is no revocation data. */
        public Builder allowUnknownStatus() {
            allowUnknownStatus = true;
            return this;
        }

        /** Validates as of that time, in place of the present. */
        public Builder at(Instant moment) {
            time = moment;
            return this;
        }

        public Verifier build() throws IOException, Refusal {
            return new Verifier(this);
        }
    }

    private final MemoryBudget budget = new MemoryBudget();
    private final ListCertificateSource anchors;
    private final Revocation revocation;
    private final boolean allowUnknownStatus;
    private final Instant time;

    private Verifier(Builder choices) throws IOException, Refusal {
        revocation = choices.revocation;
        allowUnknownStatus = choices.allowUnknownStatus;
        time = choices.time;
        anchors = Anchors.read(choices.trust, choices.listSigners, now());
    }

    /** Each file holds certificates, or is an EU trusted list. */
    public static Builder trusting(List<Path> files) {
        return new Builder(files);
    }

    /** A file that cannot be read or is refused gives a result too, which says why. */
    public Result verify(Path file) {
        return verify(file, null);
    }

    /** A detached signature, and the file that it must cover. */
    public Result verify(Path file, Path original) {
        try {
            new Document(file, file, null).checkReadable();
            if (original != null) {
                new Document(original, original, null).checkReadable();
            }
            List<Verdict> verdicts = budget.run(memory -> verdicts(file, original, memory));
            return new Result(file.toString(), verdicts, null);
        } catch (Exception | OutOfMemoryError | StackOverflowError failure) {
            return new Result(file.toString(), List.of(), Refusal.explain(failure));
        }
    }

    private List<Verdict> verdicts(Path file, Path original, MemoryBudget.Share memory)
            throws IOException, Refusal {
        Optional<Signed> signed = Formats.open(file, original, memory);
        if (signed.isEmpty()) {
            return List.of();
        }
        List<Verdict> verdicts = new ArrayList<>();
        try {
            for (SignedDocumentValidator validator : signed.get().validators()) {
                verdicts.addAll(judge(validator, signed.get()));
                Signed.checkCount(verdicts.size(), Signed.MAX_SIGNATURES, "signatures");
            }
        } finally {
            Dss.checkVerificationsRan();
        }
        return List.copyOf(verdicts);
    }

    private List<Verdict> judge(SignedDocumentValidator validator, Signed format)
            throws IOException, Refusal {
        // Without the default sources, which fetch issuers' certificates and signature policies.
        var certificates = new CommonCertificateVerifier(true);
        certificates.setTrustedCertSources(anchors);
        Map<String, String> lookups =
                revocation == null ? null : new StatusLookup(revocation, certificates).failures;
        validator.setCertificateVerifier(certificates);
        validator.setSignaturePolicyProvider(new SignaturePolicyProvider());
        validator.setValidationTime(Date.from(now()));
        List<AdvancedSignature> signatures = validator.getSignatures();
        for (AdvancedSignature signature : signatures) {
            Signed.checkCount(signature.getCertificates().size(), MAX_CERTIFICATES, "certificates");
            int stamps = signature.getAllTimestamps().size();
            Signed.checkCount(stamps, Signed.MAX_SIGNATURES, "time stamps");
        }
        Map<String, Finding> gaps = format.gaps(signatures);
        Reports reports = applyPolicy(validator);
        List<Verdict> verdicts = new ArrayList<>();
        for (SignatureWrapper signature : reports.getDiagnosticData().getSignatures()) {
            var judgement = new Judgement(signature, reports.getSimpleReport(), lookups);
            verdicts.add(judgement.verdict(format, gaps.get(signature.getId())));
        }
        return verdicts;
    }

    private Reports applyPolicy(SignedDocumentValidator validator) {
        XmlDiagnosticData findings = validator.getDiagnosticData();
        Policy.prepare(findings, allowUnknownStatus);
        DocumentProcessExecutor executor = validator.getDefaultProcessExecutor();
        executor.setDiagnosticData(findings);
        executor.setCurrentTime(findings.getValidationDate());
        executor.setValidationPolicy(Policy.RULES);
        executor.setValidationLevel(ValidationLevel.ARCHIVAL_DATA);
        executor.setEnableEtsiValidationReport(false);
        executor.setLocale(Locale.ENGLISH);
        return executor.execute();
    }

    private Instant now() {
        return Objects.requireNonNullElseGet(time, Instant::now);
    }
}
