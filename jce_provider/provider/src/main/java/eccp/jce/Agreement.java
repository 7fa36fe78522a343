// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;

import javax.crypto.KeyAgreementSpi;
import javax.crypto.SecretKey;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.SecretKeySpec;

/**
 * An agreement between two parties, with a private key of type K. The card works during doPhase(),
 * since only that call may refuse the peer's key.
 */
abstract class Agreement<K> extends KeyAgreementSpi {
    private K own;
    private byte[] secret;

    abstract K accept(Key key) throws InvalidKeyException;

    abstract void check(AlgorithmParameterSpec parameters)
            throws InvalidAlgorithmParameterException;

    abstract byte[] agree(K own, Key peer) throws InvalidKeyException;

    @Override
    protected void engineInit(Key key, SecureRandom unused) throws InvalidKeyException {
        forget();
        own = accept(key);
    }

    @Override
    protected void engineInit(Key key, AlgorithmParameterSpec parameters, SecureRandom unused)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        forget();
        if (parameters != null) {
            check(parameters);
        }
        engineInit(key, unused);
    }

    @Override
    protected Key engineDoPhase(Key key, boolean lastPhase) throws InvalidKeyException {
        if (own == null) {
            throw new IllegalStateException("init() has not been given a usable key");
        }
        if (secret != null || !lastPhase) {
            throw new IllegalStateException("ECDH has two parties, so its first phase is its last");
        }
        secret = agree(own, key);
        return null;
    }

    @Override
    protected byte[] engineGenerateSecret() {
        byte[] copy = agreedSecret().clone();
        wipeSecret();
        return copy;
    }

    @Override
    protected int engineGenerateSecret(byte[] target, int offset) throws ShortBufferException {
        int size = agreedSecret().length;
        if (target.length - offset < size) {
            throw new ShortBufferException("the secret takes " + size + " bytes");
        }
        System.arraycopy(secret, 0, target, offset, size);
        wipeSecret();
        return size;
    }

    /** As in SunEC, a raw secret is never passed off as a cipher's key. */
    @Override
    protected SecretKey engineGenerateSecret(String algorithm) throws NoSuchAlgorithmException {
        if (!"TlsPremasterSecret".equalsIgnoreCase(algorithm)
                && !"Generic".equalsIgnoreCase(algorithm)) {
            throw new NoSuchAlgorithmException(
                    "ECDH gives a TlsPremasterSecret or a Generic key, not " + algorithm);
        }
        SecretKey key = new SecretKeySpec(agreedSecret(), algorithm);
        wipeSecret();
        return key;
    }

    private void forget() {
        own = null;
        wipeSecret();
    }

    private byte[] agreedSecret() {
        if (secret == null) {
            throw new IllegalStateException("doPhase() has not been given a usable key");
        }
        return secret;
    }

    private void wipeSecret() {
        if (secret != null) {
            Arrays.fill(secret, (byte) 0);
            secret = null;
        }
    }
}
