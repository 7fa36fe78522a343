// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import org.bouncycastle.crypto.signers.StandardDSAEncoding;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

import java.io.IOException;
import java.math.BigInteger;
import java.security.AlgorithmParameters;
import java.security.InvalidKeyException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.security.interfaces.ECKey;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * An ECDSA or Ed25519 service of BouncyCastle's, done by another provider. BouncyCastle's own takes
 * the keys that the other refuses. A provider knows a service by its class alone, so each has one.
 */
public abstract class RoutedSignature extends SignatureSpi {
    /** Why a verification on this thread gave no answer. */
    static final ThreadLocal<String> FAILURE = new ThreadLocal<>();

    static final LongAdder DECLINED = new LongAdder();

    private static volatile Provider preferred;

    /** Made at first use, since most programs never need it. */
    private static final class Stock {
        static final Provider PROVIDER = new BouncyCastleProvider();
    }

    private final String algorithm;
    private Signature engine;
    private boolean hasInput;

    /** The key while the preferred provider verifies, or else null. */
    private PublicKey routedKey;

    private RoutedSignature(String algorithm) {
        this.algorithm = algorithm;
    }

    static Provider bouncyCastleOver(Provider provider) {
        preferred = provider;
        Provider bouncyCastle = new BouncyCastleProvider();
        Stream.of(
                        new Prehashed(),
                        new Sha1(),
                        new Sha224(),
                        new Sha256(),
                        new Sha384(),
                        new Sha512(),
                        new Sha3With256(),
                        new Sha3With384(),
                        new Sha3With512(),
                        new PlainSha256(),
                        new PlainSha384(),
                        new PlainSha512(),
                        new Ed25519())
                .forEach((RoutedSignature service) -> service.replaceIn(bouncyCastle));
        return bouncyCastle;
    }

    private void replaceIn(Provider bouncyCastle) {
        String name =
                this instanceof Sha1
                        ? "ECDSA"
                        : this instanceof Prehashed
                                ? algorithm
                                : algorithm.toUpperCase(Locale.ROOT);
        if (bouncyCastle.put("Signature." + name, getClass().getName()) == null) {
            throw new IllegalStateException("this BouncyCastle has no service " + name);
        }
    }

    private interface Start {
        void on(Signature engine) throws InvalidKeyException;
    }

    /** Says whether the preferred provider took the key. */
    private boolean start(Start start) throws InvalidKeyException {
        hasInput = false;
        routedKey = null;
        try {
            engine = Signature.getInstance(algorithm, preferred);
            start.on(engine);
            return true;
        } catch (NoSuchAlgorithmException | InvalidKeyException declined) {
            try {
                engine = Signature.getInstance(algorithm, Stock.PROVIDER);
            } catch (NoSuchAlgorithmException e) {
                throw new InvalidKeyException(e);
            }
            start.on(engine);
            return false;
        }
    }

    @Override
    protected void engineInitSign(PrivateKey key) throws InvalidKeyException {
        start(signer -> signer.initSign(key, appRandom));
    }

    @Override
    protected void engineInitVerify(PublicKey key) throws InvalidKeyException {
        if (start(verifier -> verifier.initVerify(key))) {
            routedKey = key;
        }
    }

    @Override
    protected void engineUpdate(byte input) throws SignatureException {
        engineUpdate(new byte[] {input}, 0, 1);
    }

    @Override
    protected void engineUpdate(byte[] input, int offset, int length) throws SignatureException {
        hasInput |= length > 0;
        engine.update(input, offset, length);
    }

    @Override
    protected byte[] engineSign() throws SignatureException {
        hasInput = false;
        return engine.sign();
    }

    @Override
    protected boolean engineVerify(byte[] signature) throws SignatureException {
        // After each verification, BouncyCastle's CMS and OCSP code resets a second object by
        // verifying with no digest. That would double the work, and anybody can forge such a match.
        if (this instanceof Prehashed && !hasInput) {
            return false;
        }
        hasInput = false;
        if (routedKey == null) {
            DECLINED.increment();
        }
        try {
            return engine.verify(signature);
        } catch (SignatureException e) {
            if (routedKey != null && isWellFormed(signature)) {
                FAILURE.set(e.getMessage());
            }
            throw e;
        }
    }

    private boolean isWellFormed(byte[] signature) {
        if (!(routedKey instanceof ECKey ec) || algorithm.contains("PLAIN")) {
            return true;
        }
        try {
            BigInteger order = ec.getParams().getOrder();
            return StandardDSAEncoding.INSTANCE.decode(order, signature) != null;
        } catch (IOException | RuntimeException malformed) {
            return false;
        }
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        return null;
    }

    @Override
    @Deprecated
    protected void engineSetParameter(String name, Object value) {
        throw new UnsupportedOperationException(algorithm + " has no parameter " + name);
    }

    @Override
    @Deprecated
    protected Object engineGetParameter(String name) {
        throw new UnsupportedOperationException(algorithm + " has no parameter " + name);
    }

    public static final class Prehashed extends RoutedSignature {
        public Prehashed() {
            super("NONEwithECDSA");
        }
    }

    public static final class Sha1 extends RoutedSignature {
        public Sha1() {
            super("SHA1withECDSA");
        }
    }

    public static final class Sha224 extends RoutedSignature {
        public Sha224() {
            super("SHA224withECDSA");
        }
    }

    public static final class Sha256 extends RoutedSignature {
        public Sha256() {
            super("SHA256withECDSA");
        }
    }

    public static final class Sha384 extends RoutedSignature {
        public Sha384() {
            super("SHA384withECDSA");
        }
    }

    public static final class Sha512 extends RoutedSignature {
        public Sha512() {
            super("SHA512withECDSA");
        }
    }

    public static final class Sha3With256 extends RoutedSignature {
        public Sha3With256() {
            super("SHA3-256withECDSA");
        }
    }

    public static final class Sha3With384 extends RoutedSignature {
        public Sha3With384() {
            super("SHA3-384withECDSA");
        }
    }

    public static final class Sha3With512 extends RoutedSignature {
        public Sha3With512() {
            super("SHA3-512withECDSA");
        }
    }

    public static final class PlainSha256 extends RoutedSignature {
        public PlainSha256() {
            super("SHA256withPLAIN-ECDSA");
        }
    }

    public static final class PlainSha384 extends RoutedSignature {
        public PlainSha384() {
            super("SHA384withPLAIN-ECDSA");
        }
    }

    public static final class PlainSha512 extends RoutedSignature {
        public PlainSha512() {
            super("SHA512withPLAIN-ECDSA");
        }
    }

    public static final class Ed25519 extends RoutedSignature {
        public Ed25519() {
            super("Ed25519");
        }
    }
}
