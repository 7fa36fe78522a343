// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.ProviderException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;

import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;
import javax.crypto.spec.SecretKeySpec;

/** RSA-OAEP decryption with one key. The card exponentiates, and OpenSSL removes the padding. */
final class OaepDecryption implements AutoCloseable {
    private final NativeKey key;
    private final String hash;
    private final String mgf1Hash;
    private final byte[] label;

    /** The ciphertext so far. Past the modulus's size it is only counted. */
    private final byte[] held;

    private long size;

    /** It owns the key once it is made. */
    OaepDecryption(NativeKey key, AlgorithmParameters parameters) throws GeneralSecurityException {
        OAEPParameterSpec oaep = parameters.getParameterSpec(OAEPParameterSpec.class);
        if (!(oaep.getMGFParameters() instanceof MGF1ParameterSpec mgf1)
                || !(oaep.getPSource() instanceof PSource.PSpecified source)) {
            throw new InvalidKeyException("OAEP on the card needs MGF1");
        }
        this.key = key;
        this.hash = standardName(oaep.getDigestAlgorithm());
        this.mgf1Hash = standardName(mgf1.getDigestAlgorithm());
        this.label = source.getValue();
        this.held = new byte[key.publicKey().length];
    }

    void update(byte[] input, int offset, int length) {
        if (length > 0 && size + length <= held.length) {
            System.arraycopy(input, offset, held, (int) size, length);
        }
        size += length;
    }

    byte[] doFinal() throws IllegalBlockSizeException, BadPaddingException {
        byte[] block = finishBlock();
        try (Request request = new Request()) {
            byte[] message =
                    switch (request.run(Operation.SIGN, key, block)) {
                        case LibEccp.OK -> request.oaepResult(hash, mgf1Hash, label);
                        case LibEccp.ERR_RSA_INPUT -> null;
                        default -> throw new ProviderException(request.reportFailure());
                    };
            if (message == null) {
                throw new BadPaddingException("decryption failed");
            }
            return message;
        }
    }

    /** Takes the arguments of {@link Cipher#unwrap}. */
    Key unwrap(byte[] wrapped, String algorithm, int type)
            throws InvalidKeyException, NoSuchAlgorithmException {
        update(wrapped, 0, wrapped.length);
        byte[] encoded = {};
        try {
            encoded = doFinal();
            return switch (type) {
                case Cipher.SECRET_KEY -> new SecretKeySpec(encoded, algorithm);
                case Cipher.PRIVATE_KEY ->
                        KeyFactory.getInstance(algorithm)
                                .generatePrivate(new PKCS8EncodedKeySpec(encoded));
                default ->
                        KeyFactory.getInstance(algorithm)
                                .generatePublic(new X509EncodedKeySpec(encoded));
            };
        } catch (IllegalBlockSizeException | BadPaddingException | InvalidKeySpecException e) {
            throw new InvalidKeyException("unwrapping failed", e);
        } finally {
            Arrays.fill(encoded, (byte) 0);
        }
    }

    @Override
    public void close() {
        key.close();
    }

    /** As SunJCE does, it takes a ciphertext that has lost its leading zeros. */
    private byte[] finishBlock() throws IllegalBlockSizeException {
        long given = size;
        size = 0;
        if (given > held.length) {
            throw new IllegalBlockSizeException(
                    "the ciphertext is longer than " + held.length + " bytes");
        }
        byte[] block = new byte[held.length];
        System.arraycopy(held, 0, block, block.length - (int) given, (int) given);
        return block;
    }

    /** OpenSSL knows the JCA's standard names, but not their aliases. */
    private static String standardName(String hash) throws GeneralSecurityException {
        Provider jdk = MessageDigest.getInstance(hash, "SUN").getProvider();
        return jdk.getService("MessageDigest", hash).getAlgorithm();
    }
}
