// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.nio.ByteBuffer;
import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECParameterSpec;

/** Sends each key's work to the card or, if the card cannot use the key, to the next provider. */
final class SignatureRouter extends SignatureSpi {
    private final Ecdsa card;
    private final NextProviders next;

    /** Some certificates repeat the key's curve as the signature's parameters. */
    private ECParameterSpec parameters;

    /** Does the work until the next key; null while the card does. */
    private Signature delegate;

    SignatureRouter(Ecdsa card, NextProviders next) {
        this.card = card;
        this.next = next;
    }

    @Override
    protected void engineInitSign(PrivateKey key) throws InvalidKeyException {
        delegate = null;
        try {
            card.initSign(key, parameters);
        } catch (InvalidKeyException declined) {
            delegate =
                    next.choose(
                            provider -> {
                                Signature signer = newDelegate(provider);
                                signer.initSign(key, appRandom);
                                return signer;
                            },
                            declined);
        }
    }

    @Override
    protected void engineInitVerify(PublicKey key) throws InvalidKeyException {
        delegate = null;
        try {
            card.initVerify(key, parameters);
        } catch (InvalidKeyException declined) {
            delegate =
                    next.choose(
                            provider -> {
                                Signature verifier = newDelegate(provider);
                                verifier.initVerify(key);
                                return verifier;
                            },
                            declined);
        }
    }

    @Override
    protected void engineUpdate(byte input) throws SignatureException {
        engineUpdate(new byte[] {input}, 0, 1);
    }

    @Override
    protected void engineUpdate(byte[] input, int offset, int length) throws SignatureException {
        if (delegate != null) {
            delegate.update(input, offset, length);
        } else {
            card.update(ByteBuffer.wrap(input, offset, length));
        }
    }

    @Override
    protected void engineUpdate(ByteBuffer input) {
        if (delegate != null) {
            super.engineUpdate(input);
        } else {
            card.update(input);
        }
    }

    @Override
    protected byte[] engineSign() throws SignatureException {
        return delegate != null ? delegate.sign() : card.sign();
    }

    @Override
    protected boolean engineVerify(byte[] signature) throws SignatureException {
        return delegate != null ? delegate.verify(signature) : card.verify(signature);
    }

    @Override
    protected void engineSetParameter(AlgorithmParameterSpec given)
            throws InvalidAlgorithmParameterException {
        if (delegate != null) {
            delegate.setParameter(given);
        } else if (given != null && !card.allows(given)) {
            throw new InvalidAlgorithmParameterException(
                    "ECDSA takes no parameters but its key's curve");
        }
        parameters = given instanceof ECParameterSpec curve ? curve : null;
    }

    /** Whether parameters that were set come back depends on the provider and its version. */
    @Override
    protected AlgorithmParameters engineGetParameters() {
        if (delegate != null) {
            return delegate.getParameters();
        }
        return parameters == null
                ? null
                : next.find(this::newDelegate).map(Signature::getParameters).orElse(null);
    }

    @Override
    @Deprecated
    protected void engineSetParameter(String name, Object value) {
        throw new UnsupportedOperationException("ECDSA has no parameter " + name);
    }

    @Override
    @Deprecated
    protected Object engineGetParameter(String name) {
        throw new UnsupportedOperationException("ECDSA has no parameter " + name);
    }

    private Signature newDelegate(Provider provider)
            throws NoSuchAlgorithmException, InvalidKeyException {
        Signature signature = Signature.getInstance(next.algorithm(), provider);
        try {
            if (parameters != null) {
                signature.setParameter(parameters);
            }
        } catch (InvalidAlgorithmParameterException | UnsupportedOperationException e) {
            throw new InvalidKeyException(e);
        }
        return signature;
    }
}
