// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import eccp.documents.Certificates;
import eccp.documents.Refusal;

import eu.europa.esig.dss.spi.DSSSecurityProvider;

import org.bouncycastle.asn1.misc.MiscObjectIdentifiers;
import org.bouncycastle.asn1.misc.ScryptParams;
import org.bouncycastle.asn1.pkcs.PBES2Parameters;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PKCS12PBEParams;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMException;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.Provider;
import java.util.ArrayList;
import java.util.List;

/** Reads the private key of a PEM file: PKCS#8 or OpenSSL's older forms, encrypted or not. */
final class PemKey {
    interface PassphraseSource {
        char[] get() throws IOException, Refusal;
    }

    private static final Provider BOUNCY_CASTLE = DSSSecurityProvider.getSecurityProvider();

    private PemKey() {}

    /** The passphrase is asked for only if the key is encrypted. */
    static PrivateKey read(Path file, byte[] content, PassphraseSource passphrase)
            throws IOException, Refusal {
        Object key = onlyKey(file, content);
        if (key instanceof PKCS8EncryptedPrivateKeyInfo || key instanceof PEMEncryptedKeyPair) {
            key = decrypt(file, key, passphrase.get());
        }
        PrivateKeyInfo info =
                key instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) key;
        try {
            return new JcaPEMKeyConverter().setProvider(BOUNCY_CASTLE).getPrivateKey(info);
        } catch (PEMException e) {
            throw new Refusal(file + " cannot be used: " + e.getMessage());
        }
    }

    private static Object onlyKey(Path file, byte[] content) throws Refusal {
        List<Object> keys = new ArrayList<>();
        try (PEMParser pem = new PEMParser(Certificates.text(content))) {
            for (Object block; (block = pem.readObject()) != null; ) {
                if (block instanceof PrivateKeyInfo
                        || block instanceof PEMKeyPair
                        || block instanceof PKCS8EncryptedPrivateKeyInfo
                        || block instanceof PEMEncryptedKeyPair) {
                    keys.add(block);
                }
            }
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new Refusal(file + " cannot be read as PEM: " + Refusal.explain(e));
        }
        if (keys.size() != 1) {
            throw new Refusal(
                    file + (keys.isEmpty() ? " holds no private key" : " holds several keys"));
        }
        return keys.get(0);
    }

    private static Object decrypt(Path file, Object key, char[] passphrase) throws Refusal {
        try {
            if (key instanceof PKCS8EncryptedPrivateKeyInfo pkcs8) {
                if (rounds(pkcs8.getEncryptionAlgorithm()).compareTo(Pkcs12.MAX_ROUNDS) > 0) {
                    throw new Refusal(
                            file
                                    + " asks for more than "
                                    + Pkcs12.MAX_ROUNDS
                                    + " rounds of key derivation");
                }
                var decryptor =
                        new JcePKCSPBEInputDecryptorProviderBuilder().setProvider(BOUNCY_CASTLE);
                return pkcs8.decryptPrivateKeyInfo(decryptor.build(passphrase));
            }
            var decryptor = new JcePEMDecryptorProviderBuilder().setProvider(BOUNCY_CASTLE);
            return ((PEMEncryptedKeyPair) key).decryptKeyPair(decryptor.build(passphrase));
        } catch (IOException | PKCSException | RuntimeException e) {
            throw new Refusal("wrong passphrase for " + file + ", or it is damaged");
        }
    }

    /** For scrypt, the product of its three costs. */
    private static BigInteger rounds(AlgorithmIdentifier encryption) {
        if (!encryption.getAlgorithm().equals(PKCSObjectIdentifiers.id_PBES2)) {
            return PKCS12PBEParams.getInstance(encryption.getParameters()).getIterations();
        }
        var derivation =
                PBES2Parameters.getInstance(encryption.getParameters()).getKeyDerivationFunc();
        if (derivation.getAlgorithm().equals(MiscObjectIdentifiers.id_scrypt)) {
            var scrypt = ScryptParams.getInstance(derivation.getParameters());
            return scrypt.getCostParameter()
                    .multiply(scrypt.getBlockSize())
                    .multiply(scrypt.getParallelizationParameter());
        }
        return PBKDF2Params.getInstance(derivation.getParameters()).getIterationCount();
    }
}
