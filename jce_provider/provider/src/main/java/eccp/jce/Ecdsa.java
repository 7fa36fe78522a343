// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;
import java.util.Optional;

/**
 * ECDSA on the card. The JVM hashes; libeccp draws the nonce, so a caller's SecureRandom is not
 * used. Providers differ on overlong digests and malformed signatures, so those are left to the
 * next provider's NONEwithECDSA.
 */
final class Ecdsa implements CardSignature {
    enum Format {
        DER("withECDSA"),
        P1363("withECDSAinP1363Format"),
        /** BouncyCastle's name for P1363. */
        PLAIN("withPLAIN-ECDSA");

        private final String suffix;

        Format(String suffix) {
            this.suffix = suffix;
        }

        String algorithm(String hash) {
            return hash + suffix;
        }
    }

    /** SunEC's limit. Longer input is a message, of which ECDSA would sign only the start. */
    private static final int MAX_DIGEST_BYTES = 64;

    private final MessageDigest hash;
    private final Format format;
    private final NextProviders next;
    private PrivateOperand signer;
    private PublicOperand verifier;

    /** libeccp's form of whichever of those two is set. */
    private NativeKey nativeKey;

    Ecdsa(MessageDigest hash, Format format, NextProviders next) {
        this.hash = hash;
        this.format = format;
        this.next = next;
    }

    @Override
    public void initSign(PrivateKey key, AlgorithmParameterSpec curve, SecureRandom unused)
            throws InvalidKeyException {
        signer = PrivateOperand.of(key);
        require(curve);
        nativeKey = signer.toNative();
    }

    @Override
    public void initVerify(PublicKey key, AlgorithmParameterSpec curve) throws InvalidKeyException {
        verifier = PublicOperand.of(key);
        require(curve);
        nativeKey = verifier.toNative();
    }

    /** Some certificates repeat the key's curve as the signature's parameters. */
    @Override
    public void setParameter(AlgorithmParameterSpec curve)
            throws InvalidAlgorithmParameterException {
        if (!allows(curve)) {
            throw new InvalidAlgorithmParameterException(
                    "ECDSA takes no parameters but its key's curve");
        }
    }

    @Override
    public void update(byte[] input, int offset, int length) {
        hash.update(input, offset, length);
    }

    @Override
    public byte[] sign() throws SignatureException {
        byte[] digest = finishHash();
        if (digest.length > MAX_DIGEST_BYTES) {
            return delegate(digest).orElseThrow(Ecdsa::overlong).sign();
        }
        byte[] plain = Request.sign(nativeKey, digest);
        return format == Format.DER ? DerSignature.encode(plain) : plain;
    }

    @Override
    public boolean verify(byte[] signature) throws SignatureException {
        byte[] digest = finishHash();
        if (signature == null) {
            throw new SignatureException("the signature is null");
        }
        if (digest.length > MAX_DIGEST_BYTES) {
            return delegate(digest).orElseThrow(Ecdsa::overlong).verify(signature);
        }
        Optional<byte[]> plain;
        try {
            plain = toPlain(signature);
        } catch (SignatureException malformed) {
            return delegate(digest).orElseThrow(() -> malformed).verify(signature);
        }
        if (plain.isEmpty()) {
            Optional<Signature> delegate = delegate(digest);
            return delegate.isPresent() && delegate.get().verify(signature);
        }
        return Request.verify(nativeKey, digest, plain.get());
    }

    @Override
    public void forget() {
        if (nativeKey != null) {
            nativeKey.close();
            nativeKey = null;
        }
        signer = null;
        verifier = null;
        hash.reset();
    }

    /** Whether these are null, the key's curve or, without a key, any curve. */
    private boolean allows(AlgorithmParameterSpec parameters) {
        Curve inUse = signer != null ? signer.curve : verifier != null ? verifier.curve() : null;
        return parameters == null
                || parameters instanceof ECParameterSpec curve
                        && (inUse == null || inUse.has(curve));
    }

    private void require(AlgorithmParameterSpec curve) throws InvalidKeyException {
        if (!allows(curve)) {
            forget();
            throw new InvalidKeyException("the key is not on the curve that was set");
        }
    }

    /** Comes first in sign and verify, so that the object is ready for reuse however they end. */
    private byte[] finishHash() throws SignatureException {
        byte[] digest = hash.digest();
        if (nativeKey == null) {
            throw new SignatureException(Keys.REFUSED);
        }
        // An empty digest is the number 0, for which libeccp wants a byte.
        return digest.length == 0 ? new byte[1] : digest;
    }

    private Optional<byte[]> toPlain(byte[] signature) throws SignatureException {
        int width = verifier.curve().orderBytes();
        return format == Format.DER
                ? DerSignature.decode(signature, width)
                : Optional.of(signature).filter(plain -> plain.length == 2 * width);
    }

    /** The next provider's object, with our key and the digest in it. */
    private Optional<Signature> delegate(byte[] digest) {
        String algorithm = format.algorithm(Prehashed.NAME);
        return next.forAlgorithm(algorithm)
                .find(
                        provider -> {
                            Signature raw = Signature.getInstance(algorithm, provider);
                            if (signer != null) {
                                raw.initSign(signer.key);
                            } else {
                                raw.initVerify(verifier.key());
                            }
                            // SunEC overruns its buffer on an array that is too long.
                            for (byte each : digest) {
                                raw.update(each);
                            }
                            return raw;
                        });
    }

    private static SignatureException overlong() {
        return new SignatureException("a digest has at most " + MAX_DIGEST_BYTES + " bytes");
    }
}
