// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.interfaces.RSAKey;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.CipherSpi;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.OAEPParameterSpec;

/** Sends OAEP decryption with the card's keys to the card, and all else to the next provider. */
final class RsaCipher extends CipherSpi {
    // SunJCE's paddings, as the JCA's patterns.
    static final String OAEP_PADDINGS =
            "OAEP(WITH(MD5|SHA1|SHA-(1|224|256|384|512|512/224|512/256))ANDMGF1)?PADDING";
    static final String OTHER_PADDINGS = "NOPADDING|PKCS1PADDING";

    private static final byte[] NOTHING = {};

    /** A call of one of the forms of {@link Cipher#init}, with the caller's other arguments. */
    private interface Start {
        void on(Cipher cipher, int mode, Key key) throws GeneralSecurityException;
    }

    /** Its algorithm is the whole transformation. */
    private NextProviders next;

    private boolean isOaep;

    /** The last initialisation with OAEP parameters. */
    private Start earlier;

    /** Null unless the card does the work. */
    private OaepDecryption card;

    /**
     * Otherwise this does. Beside the card it has a stand-in for the key, and still gives the
     * parameters and sizes, on which providers differ. Null until an initialisation succeeds.
     */
    private Cipher delegate;

    RsaCipher(NextProviders next) {
        this.next = next;
    }

    /** The JCA has checked it, and the padding, against the service's attributes. */
    @Override
    protected void engineSetMode(String ecb) {}

    @Override
    protected void engineSetPadding(String padding) {
        next = next.forAlgorithm("RSA/ECB/" + padding);
        isOaep = padding.toUpperCase(Locale.ROOT).startsWith("OAEP");
    }

    @Override
    protected void engineInit(int mode, Key key, SecureRandom random) throws InvalidKeyException {
        try {
            init(mode, key, null, (c, itsMode, itsKey) -> c.init(itsMode, itsKey, random));
        } catch (InvalidAlgorithmParameterException e) {
            throw new InvalidKeyException(e);
        }
    }

    @Override
    protected void engineInit(int mode, Key key, AlgorithmParameterSpec given, SecureRandom random)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        init(mode, key, given, (c, itsMode, itsKey) -> c.init(itsMode, itsKey, given, random));
    }

    @Override
    protected void engineInit(int mode, Key key, AlgorithmParameters given, SecureRandom random)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        init(mode, key, given, (c, itsMode, itsKey) -> c.init(itsMode, itsKey, given, random));
    }

    @Override
    protected int engineGetBlockSize() {
        return delegate != null ? delegate.getBlockSize() : 0;
    }

    @Override
    protected int engineGetOutputSize(int inputSize) {
        return delegate.getOutputSize(inputSize);
    }

    @Override
    protected int engineGetKeySize(Key key) throws InvalidKeyException {
        if (key instanceof RSAKey rsa) {
            return rsa.getModulus().bitLength();
        }
        throw Keys.decline(key, "is not an RSAKey");
    }

    @Override
    protected byte[] engineGetIV() {
        return null;
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        return Optional.ofNullable(delegate)
                .or(() -> next.displaced(this::newDelegate))
                .map(Cipher::getParameters)
                .orElse(null);
    }

    @Override
    protected byte[] engineUpdate(byte[] input, int offset, int length) {
        if (card == null) {
            return delegate.update(input, offset, length);
        }
        card.update(input, offset, length);
        return NOTHING;
    }

    @Override
    protected int engineUpdate(byte[] input, int offset, int length, byte[] output, int at)
            throws ShortBufferException {
        if (card == null) {
            return delegate.update(input, offset, length, output, at);
        }
        card.update(input, offset, length);
        return 0;
    }

    /** The input is null if the caller gave none. */
    @Override
    protected byte[] engineDoFinal(byte[] input, int offset, int length)
            throws IllegalBlockSizeException, BadPaddingException {
        if (card == null) {
            return delegate.doFinal(input == null ? NOTHING : input, offset, length);
        }
        card.update(input, offset, length);
        return card.doFinal();
    }

    @Override
    protected int engineDoFinal(byte[] input, int offset, int length, byte[] output, int at)
            throws ShortBufferException, IllegalBlockSizeException, BadPaddingException {
        if (card == null) {
            return delegate.doFinal(input == null ? NOTHING : input, offset, length, output, at);
        }
        int needed = engineGetOutputSize(length);
        if (output.length - at < needed) {
            throw new ShortBufferException("the output needs " + needed + " bytes");
        }
        byte[] message = engineDoFinal(input, offset, length);
        System.arraycopy(message, 0, output, at, message.length);
        Arrays.fill(message, (byte) 0);
        return message.length;
    }

    @Override
    protected byte[] engineWrap(Key key) throws IllegalBlockSizeException, InvalidKeyException {
        return delegate.wrap(key);
    }

    @Override
    protected Key engineUnwrap(byte[] wrapped, String algorithm, int type)
            throws InvalidKeyException, NoSuchAlgorithmException {
        return card == null
                ? delegate.unwrap(wrapped, algorithm, type)
                : card.unwrap(wrapped, algorithm, type);
    }

    /** The parameters, which may be null, are those that {@code start} gives. */
    private void init(int mode, Key key, Object parameters, Start start)
            throws InvalidKeyException, InvalidAlgorithmParameterException {
        if (card != null) {
            card.close();
        }
        card = null;
        delegate = null;
        try {
            route(mode, key, parameters == null && earlier != null ? after(earlier, start) : start);
        } catch (InvalidKeyException | InvalidAlgorithmParameterException e) {
            throw e;
        } catch (GeneralSecurityException e) {
            throw new InvalidKeyException(e.getMessage(), e);
        }
        if (parameters instanceof OAEPParameterSpec || parameters instanceof AlgorithmParameters) {
            earlier = start;
        }
    }

    /**
     * BouncyCastle keeps a cipher's parameters until it gets others, and SunJCE does not, so a new
     * delegate is told both. An old one would not do: BouncyCastle's reports stale parameters.
     */
    private static Start after(Start earlier, Start now) {
        return (cipher, mode, key) -> {
            try {
                earlier.on(cipher, mode, key);
            } catch (GeneralSecurityException notForThisKey) {
                // The present call decides.
            }
            now.on(cipher, mode, key);
        };
    }

    private Cipher newDelegate(Provider provider) throws GeneralSecurityException {
        return Cipher.getInstance(next.algorithm(), provider);
    }

    private void route(int mode, Key key, Start start) throws GeneralSecurityException {
        try {
            useCard(mode, key, start);
        } catch (GeneralSecurityException declined) {
            if (key instanceof WrappedKey) {
                throw declined;
            }
            delegate =
                    next.choose(
                            provider -> {
                                Cipher cipher = newDelegate(provider);
                                start.on(cipher, mode, key);
                                return cipher;
                            },
                            declined);
        }
    }

    private void useCard(int mode, Key key, Start start) throws GeneralSecurityException {
        if (mode == Cipher.ENCRYPT_MODE || mode == Cipher.WRAP_MODE) {
            throw new InvalidKeyException(
                    "the card does not encrypt: use the public key, or to sign NONEwithRSA");
        } else if (!isOaep) {
            throw new InvalidKeyException(
                    "the card decrypts only with OAEP, since PKCS#1 v1.5 decryption is open to"
                            + " Bleichenbacher's attack");
        }
        NativeKey nativeKey = RsaKeys.toNative(key);
        try {
            Cipher model = Cipher.getInstance(next.algorithm());
            start.on(model, mode, RsaKeys.standIn(((RSAKey) key).getModulus()));
            AlgorithmParameters parameters = model.getParameters();
            if (parameters == null) {
                throw new InvalidKeyException(
                        model.getProvider().getName() + " does not tell its OAEP parameters");
            }
            card = new OaepDecryption(nativeKey, parameters);
            delegate = model;
        } catch (GeneralSecurityException | RuntimeException e) {
            nativeKey.close();
            throw e;
        }
    }
}
