// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.NoSuchAlgorithmException;
import java.security.NoSuchProviderException;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.RSAKey;
import java.security.interfaces.RSAPrivateKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.InvalidParameterSpecException;
import java.security.spec.PSSParameterSpec;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * RSA signatures on the card. The JDK's own service checks the parameters, hashes and pads: with
 * the private exponent 1, its signature is the padded block.
 */
final class RsaSignature implements CardSignature {
    static final String PREHASHED = "NONEwithRSA";
    static final String PSS = "RSASSA-PSS";

    /** BouncyCastle's names for PSS with one hash. DSS asks for these. */
    static final Pattern PSS_WITH_HASH =
            Pattern.compile(
                    "SHA(1|(3-)?(224|256|384|512))withRSAandMGF1", Pattern.CASE_INSENSITIVE);

    private record IdentityKey(
            String getAlgorithm, BigInteger getModulus, AlgorithmParameterSpec getParams)
            implements RSAPrivateKey {
        @Override
        public BigInteger getPrivateExponent() {
            return BigInteger.ONE;
        }

        @Override
        public String getFormat() {
            return null;
        }

        @Override
        public byte[] getEncoded() {
            return null;
        }
    }

    private final NextProviders next;

    /** The JDK's name for it. */
    private final String algorithm;

    /** Null until there are parameters or a key, since most keys go to the next provider. */
    private Signature padding;

    private NativeKey nativeKey;

    RsaSignature(NextProviders next) {
        this.next = next;
        this.algorithm = PSS_WITH_HASH.matcher(next.algorithm()).matches() ? PSS : next.algorithm();
    }

    @Override
    public void forget() {
        if (nativeKey != null) {
            nativeKey.close();
            nativeKey = null;
        }
        padding = null;
    }

    @Override
    public void initSign(PrivateKey key, AlgorithmParameterSpec parameters, SecureRandom random)
            throws InvalidKeyException {
        nativeKey = RsaKeys.toNative(key);
        RSAKey rsa = (RSAKey) key;
        try {
            padding = newPadding();
            AlgorithmParameterSpec chosen = parameters != null ? parameters : defaultSpec();
            if (chosen != null) {
                padding.setParameter(chosen);
            }
            padding.initSign(
                    new IdentityKey(key.getAlgorithm(), rsa.getModulus(), rsa.getParams()), random);
        } catch (InvalidAlgorithmParameterException
                | InvalidParameterSpecException
                | ProviderException e) {
            throw new InvalidKeyException(e.getMessage(), e);
        }
    }

    @Override
    public void initVerify(PublicKey key, AlgorithmParameterSpec unused)
            throws InvalidKeyException {
        throw Keys.decline(key, "is public, and the card has only RSA's private operation");
    }

    @Override
    public void setParameter(AlgorithmParameterSpec parameters)
            throws InvalidAlgorithmParameterException {
        if (!algorithm.equals(next.algorithm())) {
            // Only the provider whose name it is knows which parameters go with that.
            displaced()
                    .orElseThrow(InvalidAlgorithmParameterException::new)
                    .setParameter(parameters);
        }
        if (padding == null) {
            padding = newPadding();
        }
        try {
            padding.setParameter(parameters);
        } catch (ProviderException unknownHash) {
            throw new InvalidAlgorithmParameterException(unknownHash.getMessage(), unknownHash);
        }
    }

    @Override
    public Optional<AlgorithmParameters> getParameters() {
        return Optional.ofNullable(padding).map(Signature::getParameters);
    }

    /** BouncyCastle has some for PSS, and the JDK has none. */
    @Override
    public Optional<AlgorithmParameters> defaultParameters() {
        return algorithm.equals(PSS) ? displaced().map(Signature::getParameters) : Optional.empty();
    }

    @Override
    public void update(byte[] input, int offset, int length) throws SignatureException {
        ready().update(input, offset, length);
    }

    @Override
    public byte[] sign() throws SignatureException {
        return Request.sign(nativeKey, ready().sign());
    }

    @Override
    public boolean verify(byte[] signature) throws SignatureException {
        throw new SignatureException(Keys.REFUSED);
    }

    private Signature ready() throws SignatureException {
        if (nativeKey == null) {
            throw new SignatureException(Keys.REFUSED);
        }
        return padding;
    }

    private PSSParameterSpec defaultSpec() throws InvalidParameterSpecException {
        Optional<AlgorithmParameters> pss = defaultParameters();
        return pss.isPresent() ? pss.get().getParameterSpec(PSSParameterSpec.class) : null;
    }

    private Optional<Signature> displaced() {
        return next.displaced(provider -> Signature.getInstance(next.algorithm(), provider));
    }

    private Signature newPadding() throws InvalidAlgorithmParameterException {
        String provider = algorithm.equals(PREHASHED) ? "SunJCE" : RsaKeys.JDK_PROVIDER;
        try {
            return Signature.getInstance(algorithm, provider);
        } catch (NoSuchAlgorithmException | NoSuchProviderException e) {
            throw new InvalidAlgorithmParameterException(algorithm + " needs " + provider, e);
        }
    }
}
