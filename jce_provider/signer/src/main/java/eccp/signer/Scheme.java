// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Refusal;

import eu.europa.esig.dss.enumerations.DigestAlgorithm;
import eu.europa.esig.dss.enumerations.EncryptionAlgorithm;
import eu.europa.esig.dss.enumerations.SignatureAlgorithm;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.ECKey;
import java.security.interfaces.EdECKey;
import java.security.interfaces.RSAKey;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.List;

/** The signature algorithm for a key, as DSS names it and as the JCA runs it. */
record Scheme(SignatureAlgorithm algorithm) {
    private static final String PSS = "RSASSA-PSS";

    private static final List<SignatureAlgorithm> PSS_ALGORITHMS =
            List.of(
                    SignatureAlgorithm.RSA_SSA_PSS_SHA256_MGF1,
                    SignatureAlgorithm.RSA_SSA_PSS_SHA384_MGF1,
                    SignatureAlgorithm.RSA_SSA_PSS_SHA512_MGF1);

    /** With a hash as strong as the key. The files are for messages. */
    static Scheme of(Key key, Path keyFile, PublicKey certified, Path certificateFile)
            throws Refusal, GeneralSecurityException {
        if (key instanceof ECKey ec) {
            return new Scheme(ecdsa(ec.getParams().getOrder().bitLength()));
        }
        String kind =
                key instanceof EdECKey edwards ? edwards.getParams().getName() : key.getAlgorithm();
        if (kind.equals("Ed25519")) {
            return new Scheme(SignatureAlgorithm.ED25519);
        } else if (!kind.equals("RSA") && !kind.equals(PSS)) {
            throw new Refusal(
                    "the key in " + keyFile + " is " + kind + ", not EC, RSA or Ed25519");
        } else if (certified.getAlgorithm().equals(PSS)) {
            return pssAllowedBy(certified, certificateFile);
        }
        return new Scheme(kind.equals(PSS) ? PSS_ALGORITHMS.get(0) : SignatureAlgorithm.RSA_SHA256);
    }

    boolean isRsa() {
        return isPss() || algorithm.getEncryptionAlgorithm() == EncryptionAlgorithm.RSA;
    }

    /** For PSS, DSS has a name that neither the JDK nor its tokens know. */
    String jcaName() {
        return isPss() ? PSS : algorithm.getJCEId();
    }

    /** With a null provider, the JVM chooses. */
    Signature newSignature(Provider provider) throws GeneralSecurityException {
        Signature signature =
                provider == null
                        ? Signature.getInstance(jcaName())
                        : Signature.getInstance(jcaName(), provider);
        if (isPss()) {
            signature.setParameter(pssParameters());
        }
        return signature;
    }

    private boolean isPss() {
        return algorithm.getEncryptionAlgorithm() == EncryptionAlgorithm.RSASSA_PSS;
    }

    /** The only ones that DSS can state: one hash for both uses, and a salt of its length. */
    private PSSParameterSpec pssParameters() {
        DigestAlgorithm digest = algorithm.getDigestAlgorithm();
        String hash = digest.getJavaName();
        return new PSSParameterSpec(
                hash,
                "MGF1",
                new MGF1ParameterSpec(hash),
                digest.getSaltLength(),
                PSSParameterSpec.TRAILER_FIELD_BC);
    }

    /** By RFC 4055, 3.3: the same hashes, and a salt that is no shorter. */
    private boolean obeys(PSSParameterSpec limits) {
        PSSParameterSpec own = pssParameters();
        return limits.getDigestAlgorithm().equals(own.getDigestAlgorithm())
                && limits.getMGFParameters() instanceof MGF1ParameterSpec mgf1
                && mgf1.getDigestAlgorithm().equals(own.getDigestAlgorithm())
                && limits.getSaltLength() <= own.getSaltLength();
    }

    private static SignatureAlgorithm ecdsa(int bits) {
        if (bits <= 256) {
            return SignatureAlgorithm.ECDSA_SHA256;
        }
        return bits <= 384 ? SignatureAlgorithm.ECDSA_SHA384 : SignatureAlgorithm.ECDSA_SHA512;
    }

    private static Scheme pssAllowedBy(PublicKey certified, Path certificateFile)
            throws Refusal, GeneralSecurityException {
        // BouncyCastle's keys do not tell their parameters.
        var encoded = new X509EncodedKeySpec(certified.getEncoded());
        var key = (RSAKey) KeyFactory.getInstance(PSS, "SunRsaSign").generatePublic(encoded);
        for (SignatureAlgorithm algorithm : PSS_ALGORITHMS) {
            var scheme = new Scheme(algorithm);
            if (!(key.getParams() instanceof PSSParameterSpec limits) || scheme.obeys(limits)) {
                return scheme;
            }
        }
        throw new Refusal(
                "the certificate in "
                        + certificateFile
                        + " limits its key to other PSS parameters than documents can have:"
                        + " SHA-256, SHA-384 or SHA-512, the same for MGF1, and a salt as long"
                        + " as the hash");
    }
}
