// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.io.ByteArrayOutputStream;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.EdDSAParameterSpec;
import java.util.Optional;

/** Pure Ed25519 on the card. As in SunEC, the message is held whole, since it is hashed twice. */
final class Ed25519Signature implements CardSignature {
    private static final int SIGNATURE_BYTES = 2 * Curve25519.BYTES;
    private static final String ONLY_PURE =
            "the card has only pure Ed25519, with no context and no prehashing";

    private final NextProviders next;
    private ByteArrayOutputStream message = new ByteArrayOutputStream();
    private NativeKey nativeKey;
    private PublicKey verifier;

    Ed25519Signature(NextProviders next) {
        this.next = next;
    }

    @Override
    public void forget() {
        if (nativeKey != null) {
            nativeKey.close();
            nativeKey = null;
        }
        verifier = null;
        message = new ByteArrayOutputStream();
    }

    @Override
    public void initSign(PrivateKey key, AlgorithmParameterSpec parameters, SecureRandom unused)
            throws InvalidKeyException {
        requirePure(parameters);
        nativeKey = Ed25519.signer(key);
    }

    @Override
    public void initVerify(PublicKey key, AlgorithmParameterSpec parameters)
            throws InvalidKeyException {
        requirePure(parameters);
        nativeKey = Ed25519.verifier(key);
        verifier = key;
    }

    @Override
    public void setParameter(AlgorithmParameterSpec parameters)
            throws InvalidAlgorithmParameterException {
        if (!isPure(parameters)) {
            throw new InvalidAlgorithmParameterException(ONLY_PURE);
        }
    }

    @Override
    public boolean ignoresNullParameters() {
        return true;
    }

    @Override
    public void update(byte[] input, int offset, int length) {
        message.write(input, offset, length);
    }

    @Override
    public byte[] sign() throws SignatureException {
        byte[] whole = finishMessage();
        return Request.sign(nativeKey, whole);
    }

    /** Providers differ on a signature of the wrong size, so the next one decides. */
    @Override
    public boolean verify(byte[] signature) throws SignatureException {
        byte[] whole = finishMessage();
        if (signature == null) {
            throw new SignatureException("the signature is null");
        }
        if (signature.length == SIGNATURE_BYTES) {
            return Request.verify(nativeKey, whole, signature);
        }
        Optional<Signature> delegate =
                next.find(
                        provider -> {
                            Signature other = Signature.getInstance(next.algorithm(), provider);
                            other.initVerify(verifier);
                            other.update(whole);
                            return other;
                        });
        return delegate.isPresent() && delegate.get().verify(signature);
    }

    /** Comes first in sign and verify, so that the object is ready for reuse however they end. */
    private byte[] finishMessage() throws SignatureException {
        byte[] whole = message.toByteArray();
        message = new ByteArrayOutputStream();
        if (nativeKey == null) {
            throw new SignatureException(Keys.REFUSED);
        }
        return whole;
    }

    private static void requirePure(AlgorithmParameterSpec parameters) throws InvalidKeyException {
        if (!isPure(parameters)) {
            throw new InvalidKeyException(ONLY_PURE);
        }
    }

    private static boolean isPure(AlgorithmParameterSpec parameters) {
        return parameters == null
                || parameters instanceof EdDSAParameterSpec variant
                        && !variant.isPrehash()
                        && variant.getContext().isEmpty();
    }
}
