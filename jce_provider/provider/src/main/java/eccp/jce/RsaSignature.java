// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.NoSuchAlgorithmException;
import java.security.NoSuchProviderException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.RSAKey;
import java.security.interfaces.RSAPrivateKey;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Optional;

/**
 * RSA signatures on the card. The JDK's own service checks the parameters, hashes and pads: with
 * the private exponent 1, its signature is the padded block.
 */
final class RsaSignature implements CardSignature {
    static final String PREHASHED = "NONEwithRSA";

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

    private final String algorithm;

    /** Null until there are parameters or a key, since most keys go to the next provider. */
    private Signature padding;

    private NativeKey nativeKey;

    RsaSignature(String algorithm) {
        this.algorithm = algorithm;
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
            if (parameters != null) {
                padding.setParameter(parameters);
            }
        } catch (InvalidAlgorithmParameterException e) {
            throw new InvalidKeyException(e.getMessage(), e);
        }
        padding.initSign(
                new IdentityKey(key.getAlgorithm(), rsa.getModulus(), rsa.getParams()), random);
    }

    @Override
    public void initVerify(PublicKey key, AlgorithmParameterSpec unused)
            throws InvalidKeyException {
        throw Keys.decline(key, "is public, and the card has only RSA's private operation");
    }

    @Override
    public void setParameter(AlgorithmParameterSpec parameters)
            throws InvalidAlgorithmParameterException {
        if (padding == null) {
            padding = newPadding();
        }
        padding.setParameter(parameters);
    }

    @Override
    public Optional<AlgorithmParameters> getParameters() {
        return Optional.ofNullable(padding).map(Signature::getParameters);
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

    private Signature newPadding() throws InvalidAlgorithmParameterException {
        String provider = algorithm.equals(PREHASHED) ? "SunJCE" : RsaKeys.JDK_PROVIDER;
        try {
            return Signature.getInstance(algorithm, provider);
        } catch (NoSuchAlgorithmException | NoSuchProviderException e) {
            throw new InvalidAlgorithmParameterException(algorithm + " needs " + provider, e);
        }
    }
}
