// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.SignatureException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Optional;

/**
 * A signature algorithm on the card. It throws for a key or parameters that the card cannot use,
 * and its {@link SignatureRouter} then asks the next provider. Parameters may be null.
 */
interface CardSignature {
    /** Wipes the key, and drops the input. It comes before each initialisation. */
    void forget();

    void initSign(PrivateKey key, AlgorithmParameterSpec parameters, SecureRandom random)
            throws InvalidKeyException;

    void initVerify(PublicKey key, AlgorithmParameterSpec parameters) throws InvalidKeyException;

    /** It may come with or without a key. */
    void setParameter(AlgorithmParameterSpec parameters) throws InvalidAlgorithmParameterException;

    /** Whether null parameters leave the earlier ones in force. */
    default boolean ignoresNullParameters() {
        return false;
    }

    /** Empty if it is for the next provider to say. */
    default Optional<AlgorithmParameters> getParameters() {
        return Optional.empty();
    }

    /** Those that hold until the caller sets any. */
    default Optional<AlgorithmParameters> defaultParameters() {
        return Optional.empty();
    }

    void update(byte[] input, int offset, int length) throws SignatureException;

    byte[] sign() throws SignatureException;

    boolean verify(byte[] signature) throws SignatureException;
}
