// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eu.europa.esig.dss.cades.CAdESSignatureParameters;
import eu.europa.esig.dss.cades.signature.CAdESService;
import eu.europa.esig.dss.enumerations.SignatureLevel;
import eu.europa.esig.dss.enumerations.SignaturePackaging;
import eu.europa.esig.dss.model.DSSDocument;
import eu.europa.esig.dss.pades.PAdESSignatureParameters;
import eu.europa.esig.dss.pades.signature.PAdESService;
import eu.europa.esig.dss.signature.AbstractSignatureParameters;
import eu.europa.esig.dss.signature.DocumentSignatureService;
import eu.europa.esig.dss.spi.validation.CommonCertificateVerifier;
import eu.europa.esig.dss.xades.XAdESSignatureParameters;
import eu.europa.esig.dss.xades.signature.XAdESService;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Locale;

/** The ETSI signature formats, each at baseline B. */
enum Format {
    PADES("PAdES", "") {
        @Override
        DSSDocument sign(File file, SigningKey key)
                throws IOException, GeneralSecurityException, Refusal {
            var parameters = new PAdESSignatureParameters();
            parameters.setSignatureLevel(SignatureLevel.PAdES_BASELINE_B);
            // The room that DSS leaves by default does not hold a long chain.
            int chainBytes =
                    key.chain().stream().mapToInt(token -> token.getEncoded().length).sum();
            parameters.setContentSize(parameters.getContentSize() + chainBytes);
            return signWith(new PAdESService(offline()), parameters, Inputs.pdf(file), key);
        }
    },
    XADES("XAdES", "") {
        @Override
        DSSDocument sign(File file, SigningKey key)
                throws IOException, GeneralSecurityException, Refusal {
            var parameters = new XAdESSignatureParameters();
            parameters.setSignatureLevel(SignatureLevel.XAdES_BASELINE_B);
            parameters.setSignaturePackaging(SignaturePackaging.ENVELOPED);
            return signWith(new XAdESService(offline()), parameters, Inputs.xml(file), key);
        }
    },
    CADES("CAdES", ".p7s") {
        @Override
        DSSDocument sign(File file, SigningKey key)
                throws IOException, GeneralSecurityException, Refusal {
            var parameters = new CAdESSignatureParameters();
            parameters.setSignatureLevel(SignatureLevel.CAdES_BASELINE_B);
            parameters.setSignaturePackaging(SignaturePackaging.DETACHED);
            return signWith(
                    new CAdESService(offline()),
                    parameters,
                    Inputs.opaque(file, key.digest()),
                    key);
        }
    };

    final String title;

    /** What the signed file's name adds to the original's. */
    final String suffix;

    Format(String title, String suffix) {
        this.title = title;
        this.suffix = suffix;
    }

    /** By name, not by content: a damaged PDF is to be reported, not signed as plain data. */
    static Format of(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (name.endsWith(".pdf")) {
            return PADES;
        }
        return name.endsWith(".xml") ? XADES : CADES;
    }

    abstract DSSDocument sign(File file, SigningKey key)
            throws IOException, GeneralSecurityException, Refusal;

    private static <P extends AbstractSignatureParameters<?>> DSSDocument signWith(
            DocumentSignatureService<P, ?> service,
            P parameters,
            DSSDocument document,
            SigningKey key)
            throws GeneralSecurityException {
        parameters.setSigningCertificate(key.chain().get(0));
        parameters.setCertificateChain(key.chain());
        parameters.setDigestAlgorithm(key.digest());
        byte[] toBeSigned = service.getDataToSign(document, parameters).getBytes();
        return service.signDocument(document, parameters, key.sign(toBeSigned));
    }

    /** One that has no source to fetch certificates from, whatever addresses a document names. */
    private static CommonCertificateVerifier offline() {
        CommonCertificateVerifier verifier = new CommonCertificateVerifier();
        verifier.setAIASource(null);
        return verifier;
    }
}
