// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.nio.ByteBuffer;
import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;
import java.util.Optional;

/** ECDSA. The JVM hashes; libeccp draws the nonce, so a caller's SecureRandom is not used. */
final class EcdsaSignature extends SignatureSpi {
    enum Format {
        DER,
        P1363
    }

    private final MessageDigest hash;
    private final Format format;
    private PrivateOperand signer;
    private PublicOperand verifier;

    EcdsaSignature(MessageDigest hash, Format format) {
        this.hash = hash;
        this.format = format;
    }

    @Override
    protected void engineInitSign(PrivateKey key) throws InvalidKeyException {
        forget();
        signer = PrivateOperand.of(key);
    }

    @Override
    protected void engineInitVerify(PublicKey key) throws InvalidKeyException {
        forget();
        verifier = PublicOperand.of(key);
    }

    @Override
    protected void engineUpdate(byte input) {
        hash.update(input);
    }

    @Override
    protected void engineUpdate(byte[] input, int offset, int length) {
        hash.update(input, offset, length);
    }

    @Override
    protected void engineUpdate(ByteBuffer input) {
        hash.update(input);
    }

    @Override
    protected byte[] engineSign() throws SignatureException {
        byte[] digest = finishHash();
        try (Request request = new Request()) {
            if (request.sign(signer.curve, signer.bytes(), digest).run() != LibEccp.OK) {
                throw new SignatureException(request.reportFailure());
            }
            return format == Format.DER ? DerSignature.encode(request.result()) : request.result();
        }
    }

    @Override
    protected boolean engineVerify(byte[] signature) throws SignatureException {
        byte[] digest = finishHash();
        Optional<byte[]> plain = toPlain(signature);
        if (plain.isEmpty()) {
            return false;
        }
        try (Request request = new Request()) {
            return switch (request.verify(verifier.curve(), verifier.point(), digest, plain.get())
                    .run()) {
                case LibEccp.OK -> true;
                case LibEccp.ERR_BAD_SIGNATURE, LibEccp.ERR_BAD_POINT -> false;
                default -> throw new SignatureException(request.reportFailure());
            };
        }
    }

    /** Some certificates repeat the key's curve as the signature's parameters. */
    @Override
    protected void engineSetParameter(AlgorithmParameterSpec parameters)
            throws InvalidAlgorithmParameterException {
        if (parameters == null) {
            return;
        }
        Curve inUse = signer != null ? signer.curve : verifier != null ? verifier.curve() : null;
        if (!(parameters instanceof ECParameterSpec curve)
                || !(inUse == null ? Curves.find(curve).isPresent() : inUse.has(curve))) {
            throw new InvalidAlgorithmParameterException(
                    "ECDSA takes no parameters but its key's curve");
        }
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        return null;
    }

    @Override
    @Deprecated
    protected void engineSetParameter(String name, Object value) {
        throw new InvalidParameterException("ECDSA has no parameter " + name);
    }

    @Override
    @Deprecated
    protected Object engineGetParameter(String name) {
        throw new InvalidParameterException("ECDSA has no parameter " + name);
    }

    private void forget() {
        signer = null;
        verifier = null;
        hash.reset();
    }

    /** Comes first in sign and verify, so that the object is ready for reuse however they end. */
    private byte[] finishHash() throws SignatureException {
        byte[] digest = hash.digest();
        if (signer == null && verifier == null) {
            throw new SignatureException("the last key was refused; initialise with another");
        }
        if (digest.length > Prehashed.MAX_BYTES) {
            throw new SignatureException("a digest has at most " + Prehashed.MAX_BYTES + " bytes");
        }
        return digest;
    }

    private Optional<byte[]> toPlain(byte[] signature) throws SignatureException {
        if (signature == null) {
            throw new SignatureException("the signature is null");
        }
        int width = verifier.curve().orderBytes();
        return format == Format.DER
                ? DerSignature.decode(signature, width)
                : Optional.of(signature).filter(plain -> plain.length == 2 * width);
    }
}
