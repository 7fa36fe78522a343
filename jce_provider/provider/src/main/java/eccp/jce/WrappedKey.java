// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.interfaces.ECKey;
import java.security.interfaces.EdECPrivateKey;
import java.security.interfaces.RSAKey;
import java.security.interfaces.XECKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A private key that only a card with its wrapping key can use. Like a key in a token, it has
 * neither a value nor an encoding, so every other provider refuses it and the JCA comes to ours. It
 * is an {@link ECKey}, an {@link XECKey}, an {@link EdECPrivateKey} or an {@link RSAKey}, from
 * which the JDK learns its curve and size.
 */
public abstract sealed class WrappedKey implements PrivateKey {
    /** The label of its PEM block. */
    public static final String LABEL = "ECCP WRAPPED KEY";

    private static final long serialVersionUID = 1L;

    private final transient byte[] blob;
    private final transient PublicKey publicKey;

    /** Parsed once, since a TLS server initialises a Signature for each handshake. */
    private final transient NativeKey parsed;

    private WrappedKey(byte[] blob, NativeKey parsed, PublicKey publicKey) {
        this.blob = blob;
        this.parsed = parsed;
        this.publicKey = publicKey;
    }

    /**
     * Reads a PEM file that has one wrapped key, with or without certificates. It needs no card.
     *
     * @throws IOException also if the file is damaged, or has no wrapped key or several
     */
    public static WrappedKey read(Path file) throws IOException {
        byte[] content = Files.readAllBytes(file);
        List<WrappedKey> keys;
        try {
            keys =
                    PemFile.parse(content).entries().stream()
                            .map(PemFile.Entry::key)
                            .filter(Objects::nonNull)
                            .toList();
        } catch (IOException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
        if (keys.size() != 1) {
            throw new IOException(file + " holds " + keys.size() + " wrapped keys, not one");
        }
        return keys.get(0);
    }

    /** Has libeccp parse the blob, and keeps the array. */
    static WrappedKey of(byte[] blob) throws GeneralSecurityException {
        if (NativeLibrary.LOAD_ERROR.isPresent()) {
            throw new ProviderException(NativeLibrary.LOAD_ERROR.get());
        }
        NativeKey parsed = NativeKey.ofWrapped(blob);
        if (parsed.curve == Curve25519.X25519.id) {
            return new Xec(blob, parsed);
        } else if (parsed.curve == Curve25519.ED25519.id) {
            return new Ed(blob, parsed);
        } else if (RsaKeys.SIZES.containsValue(parsed.curve)) {
            return new Rsa(blob, parsed);
        }
        Curve curve =
                Curves.find(parsed.curve)
                        .orElseThrow(() -> new InvalidKeyException("SunEC lacks the key's curve"));
        return new Ec(blob, parsed, curve);
    }

    /** The text of the key's file, as {@code eccp keygen --wrapped} writes it. */
    public String toPem() {
        return PemFile.armor(LABEL, blob);
    }

    /** The other half of the pair, which a wrapped key carries in the clear. */
    public PublicKey getPublicKey() {
        return publicKey;
    }

    /**
     * The curve, or null for RSA. Declared here so that, from JDK 22 on, it overrides
     * AsymmetricKey's method.
     */
    public abstract AlgorithmParameterSpec getParams();

    @Override
    public String getAlgorithm() {
        return publicKey.getAlgorithm();
    }

    @Override
    public String getFormat() {
        return null;
    }

    /** Null, or stores such as JCEKS would save the blob as PKCS#8, and never read it back. */
    @Override
    public byte[] getEncoded() {
        return null;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof WrappedKey key && Arrays.equals(blob, key.blob);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(blob);
    }

    NativeKey toNative() {
        return parsed.lend();
    }

    Object writeReplace() {
        return new Serialized(blob);
    }

    private record Serialized(byte[] blob) implements Serializable {
        private Object readResolve() throws InvalidObjectException {
            try {
                return of(blob.clone());
            } catch (GeneralSecurityException e) {
                throw new InvalidObjectException(e.getMessage());
            }
        }
    }

    static final class Ec extends WrappedKey implements ECKey {
        private static final long serialVersionUID = 1L;

        final transient Curve curve;

        private Ec(byte[] blob, NativeKey parsed, Curve curve) throws GeneralSecurityException {
            super(blob, parsed, curve.publicKey(parsed.publicKey()));
            this.curve = curve;
        }

        @Override
        public ECParameterSpec getParams() {
            return curve.parameters();
        }
    }

    static final class Xec extends WrappedKey implements XECKey {
        private static final long serialVersionUID = 1L;

        private Xec(byte[] blob, NativeKey parsed) throws GeneralSecurityException {
            super(blob, parsed, Curve25519.X25519.publicKey(parsed.publicKey()));
        }

        @Override
        public AlgorithmParameterSpec getParams() {
            return NamedParameterSpec.X25519;
        }
    }

    /** keytool and jarsigner know an Ed25519 key only as an EdECPrivateKey. */
    static final class Ed extends WrappedKey implements EdECPrivateKey {
        private static final long serialVersionUID = 1L;

        private Ed(byte[] blob, NativeKey parsed) throws GeneralSecurityException {
            super(blob, parsed, Curve25519.ED25519.publicKey(parsed.publicKey()));
        }

        @Override
        public NamedParameterSpec getParams() {
            return NamedParameterSpec.ED25519;
        }

        @Override
        public Optional<byte[]> getBytes() {
            return Optional.empty();
        }
    }

    static final class Rsa extends WrappedKey implements RSAKey {
        private static final long serialVersionUID = 1L;

        private Rsa(byte[] blob, NativeKey parsed) throws GeneralSecurityException {
            super(blob, parsed, RsaKeys.publicKey(new BigInteger(1, parsed.publicKey())));
        }

        @Override
        public AlgorithmParameterSpec getParams() {
            return null;
        }

        @Override
        public BigInteger getModulus() {
            return ((RSAKey) getPublicKey()).getModulus();
        }
    }
}
