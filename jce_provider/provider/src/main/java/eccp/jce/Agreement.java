// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Optional;

import javax.crypto.KeyAgreement;
import javax.crypto.KeyAgreementSpi;
import javax.crypto.SecretKey;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.SecretKeySpec;

/**
 * An agreement between two parties. The card works during doPhase(), since only that call may
 * refuse the peer's key.
 *
 * <p>The card takes what every provider allows: doPhase() and generateSecret() in turn. For any
 * other call, the next provider is brought to the same state, and gives its answer.
 */
abstract class Agreement extends KeyAgreementSpi {
    private final NextProviders next;

    private NativeKey own;
    private byte[] secret;

    /** What the card was given since init(). */
    private Key ownKey;

    private Key peerKey;

    /** Does the work until the next init(); null while the card does. */
    private KeyAgreement delegate;

    Agreement(NextProviders next) {
        this.next = next;
    }

    abstract NativeKey accept(Key key) throws InvalidKeyException;

    abstract void check(AlgorithmParameterSpec parameters)
            throws InvalidAlgorithmParameterException;

    abstract byte[] agree(NativeKey own, Key peer) throws InvalidKeyException;

    @Override
    protected void engineInit(Key key, SecureRandom random) throws InvalidKeyException {
        forget();
        try {
            take(key);
        } catch (InvalidKeyException declined) {
            delegate =
                    next.choose(
                            provider -> {
                                KeyAgreement agreement = newAgreement(provider);
                                agreement.init(key, random);
                                return agreement;
                            },
                            declined);
        }
    }

    @Override
    protected void engineInit(Key key, AlgorithmParameterSpec parameters, SecureRandom random)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        forget();
        try {
            if (parameters != null) {
                check(parameters);
            }
            take(key);
        } catch (InvalidKeyException | InvalidAlgorithmParameterException declined) {
            initDelegate(key, parameters, random, declined);
        }
    }

    @Override
    protected Key engineDoPhase(Key key, boolean lastPhase) throws InvalidKeyException {
        if (delegate != null) {
            return delegate.doPhase(key, lastPhase);
        }
        if (own == null) {
            throw new IllegalStateException("init() has not been given a usable key");
        }
        if (secret != null || !lastPhase) {
            return delegatePhase(replay().orElseThrow(Agreement::onePhase), key, lastPhase);
        }
        try {
            secret = agree(own, key);
        } catch (Keys.Declined declined) {
            return delegatePhase(replay().orElseThrow(() -> declined), key, true);
        }
        peerKey = key;
        return null;
    }

    @Override
    protected byte[] engineGenerateSecret() {
        if (secret == null) {
            return delegateOrReplay().generateSecret();
        }
        byte[] copy = secret.clone();
        wipeSecret();
        return copy;
    }

    @Override
    protected int engineGenerateSecret(byte[] target, int offset) throws ShortBufferException {
        if (secret == null) {
            return delegateOrReplay().generateSecret(target, offset);
        }
        int size = secret.length;
        if (target.length - offset < size) {
            throw new ShortBufferException("the secret takes " + size + " bytes");
        }
        System.arraycopy(secret, 0, target, offset, size);
        wipeSecret();
        return size;
    }

    /** Whether a raw secret may pass as a cipher's key, and how, is the next provider's to say. */
    @Override
    protected SecretKey engineGenerateSecret(String algorithm)
            throws NoSuchAlgorithmException, InvalidKeyException {
        if (secret == null) {
            return delegateOrReplay().generateSecret(algorithm);
        }
        SecretKey key =
                "TlsPremasterSecret".equalsIgnoreCase(algorithm)
                                || "Generic".equalsIgnoreCase(algorithm)
                        ? new SecretKeySpec(secret, algorithm)
                        : replay().orElseThrow(() -> noSuchKey(algorithm))
                                .generateSecret(algorithm);
        wipeSecret();
        return key;
    }

    private void take(Key key) throws InvalidKeyException {
        own = accept(key);
        ownKey = key;
    }

    private void initDelegate(
            Key key,
            AlgorithmParameterSpec parameters,
            SecureRandom random,
            GeneralSecurityException declined)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        try {
            delegate =
                    next.choose(
                            provider -> {
                                KeyAgreement agreement = newAgreement(provider);
                                agreement.init(key, parameters, random);
                                return agreement;
                            },
                            declined);
        } catch (InvalidKeyException | InvalidAlgorithmParameterException e) {
            throw e;
        } catch (GeneralSecurityException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private Key delegatePhase(KeyAgreement replayed, Key key, boolean lastPhase)
            throws InvalidKeyException {
        Key result = replayed.doPhase(key, lastPhase);
        forget();
        delegate = replayed;
        return result;
    }

    /** For a secret that the card does not hold. BouncyCastle gives the last one again. */
    private KeyAgreement delegateOrReplay() {
        return Optional.ofNullable(delegate)
                .or(() -> peerKey == null ? Optional.empty() : replay())
                .orElseThrow(
                        () ->
                                new IllegalStateException(
                                        "doPhase() has not been given a usable key"));
    }

    /** The next provider's object, after the calls that this one has had. */
    private Optional<KeyAgreement> replay() {
        return next.find(
                provider -> {
                    KeyAgreement agreement = newAgreement(provider);
                    agreement.init(ownKey);
                    if (peerKey != null) {
                        agreement.doPhase(peerKey, true);
                        if (secret == null) {
                            Arrays.fill(agreement.generateSecret(), (byte) 0);
                        }
                    }
                    return agreement;
                });
    }

    private KeyAgreement newAgreement(Provider provider) throws NoSuchAlgorithmException {
        return KeyAgreement.getInstance(next.algorithm(), provider);
    }

    private void forget() {
        if (own != null) {
            own.close();
            own = null;
        }
        ownKey = null;
        peerKey = null;
        delegate = null;
        wipeSecret();
    }

    private void wipeSecret() {
        if (secret != null) {
            Arrays.fill(secret, (byte) 0);
            secret = null;
        }
    }

    private static IllegalStateException onePhase() {
        return new IllegalStateException("ECDH has two parties, so its first phase is its last");
    }

    private static NoSuchAlgorithmException noSuchKey(String algorithm) {
        return new NoSuchAlgorithmException(
                "ECDH gives a TlsPremasterSecret or a Generic key, not " + algorithm);
    }
}
