// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Limit;
import eccp.documents.MemoryBudget;
import eccp.documents.Refusal;

import eu.europa.esig.dss.cades.CAdESSignatureParameters;
import eu.europa.esig.dss.cades.signature.CAdESService;
import eu.europa.esig.dss.cades.validation.CMSDocumentAnalyzer;
import eu.europa.esig.dss.cms.CMS;
import eu.europa.esig.dss.cms.CMSUtils;
import eu.europa.esig.dss.enumerations.SignatureForm;
import eu.europa.esig.dss.enumerations.SignaturePackaging;
import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.model.DigestDocument;
import eu.europa.esig.dss.model.FileDocument;
import eu.europa.esig.dss.model.InMemoryDocument;
import eu.europa.esig.dss.spi.signature.AdvancedSignature;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;

/** A CMS signature in a file of its own. */
record Cades(Path original, MemoryBudget.Share memory) implements Packaging {
    private static final int COPIES = 20;

    @Override
    public Content sign(SigningKey key, Evidence evidence)
            throws GeneralSecurityException, Refusal {
        var parameters = new CAdESSignatureParameters();
        evidence.configure(parameters, SignatureForm.CAdES, key.digest());
        parameters.setSignaturePackaging(SignaturePackaging.DETACHED);
        // The digest alone. Given a file that is itself a signature, DSS would add a signer.
        byte[] digest = new FileDocument(original.toFile()).getDigestValue(key.digest());
        var document = new DigestDocument(key.digest(), digest, original.getFileName().toString());
        return key.sign(service(evidence), parameters, document)::writeTo;
    }

    @Override
    public Content extend(Path signed, Evidence evidence) throws IOException, Refusal {
        var parameters = new CAdESSignatureParameters();
        evidence.configure(parameters, SignatureForm.CAdES, STAMP_HASH);
        parameters.setDetachedContents(List.of(new FileDocument(original.toFile())));
        return service(evidence).extendDocument(read(signed), parameters)::writeTo;
    }

    @Override
    public List<AdvancedSignature> signaturesIn(Path signed, Evidence evidence)
            throws IOException, Refusal {
        DSSDocument signature = read(signed);
        CMS cms;
        try {
            cms = CMSUtils.parseToCMS(signature);
        } catch (RuntimeException e) {
            throw new Refusal("it is not a CMS signature in DER");
        }
        if (!cms.isDetachedSignature()) {
            throw new Refusal("it is not a detached signature");
        }
        var analyzer = new CMSDocumentAnalyzer(cms);
        analyzer.setCertificateVerifier(evidence.verifier());
        analyzer.setDetachedContents(List.of(new FileDocument(original.toFile())));
        return analyzer.getSignatures();
    }

    private DSSDocument read(Path signed) throws IOException, Refusal {
        return new InMemoryDocument(Limit.SIGNATURE.read(signed, memory, COPIES));
    }

    private static CAdESService service(Evidence evidence) {
        var service = new CAdESService(evidence.verifier());
        service.setTspSource(evidence.timeStamps());
        return service;
    }
}
