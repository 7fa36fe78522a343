// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.security.spec.AlgorithmParameterSpec;

/**
 * Sends each key's work to the card or, if the card cannot use the key or the parameters, to the
 * next provider. No other can use a wrapped key, so for that the card's reason is thrown.
 */
final class SignatureRouter extends SignatureSpi {
    private interface Start {
        void on(Signature signature) throws InvalidKeyException;
    }

    private final CardSignature card;
    private final NextProviders next;

    /** They outlast a key. */
    private AlgorithmParameterSpec parameters;

    /** Does the work until the next key; null while the card does. */
    private Signature delegate;

    // What the card has, in case later parameters move its work to a delegate.
    private Key key;
    private Start start;
    private boolean hasInput;

    SignatureRouter(CardSignature card, NextProviders next) {
        this.card = card;
        this.next = next;
    }

    @Override
    protected void engineInitSign(PrivateKey given) throws InvalidKeyException {
        begin(given, signer -> signer.initSign(given, appRandom));
        try {
            card.initSign(given, parameters, appRandom);
        } catch (InvalidKeyException declined) {
            passOn(declined);
        }
    }

    @Override
    protected void engineInitVerify(PublicKey given) throws InvalidKeyException {
        begin(given, verifier -> verifier.initVerify(given));
        try {
            card.initVerify(given, parameters);
        } catch (InvalidKeyException declined) {
            passOn(declined);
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
            card.update(input, offset, length);
            hasInput = true;
        }
    }

    @Override
    protected byte[] engineSign() throws SignatureException {
        hasInput = false;
        return delegate != null ? delegate.sign() : card.sign();
    }

    @Override
    protected boolean engineVerify(byte[] signature) throws SignatureException {
        hasInput = false;
        return delegate != null ? delegate.verify(signature) : card.verify(signature);
    }

    @Override
    protected void engineSetParameter(AlgorithmParameterSpec given)
            throws InvalidAlgorithmParameterException {
        if (delegate != null) {
            delegate.setParameter(given);
        } else {
            try {
                card.setParameter(given);
            } catch (InvalidAlgorithmParameterException declined) {
                passOn(given, declined);
            }
        }
        if (given != null || !card.ignoresNullParameters()) {
            parameters = given;
        }
    }

    /** Whether parameters that were set come back depends on the provider and its version. */
    @Override
    protected AlgorithmParameters engineGetParameters() {
        if (delegate != null) {
            return delegate.getParameters();
        }
        return parameters == null
                ? card.defaultParameters().orElse(null)
                : card.getParameters()
                        .or(() -> next.find(this::newDelegate).map(Signature::getParameters))
                        .orElse(null);
    }

    @Override
    @Deprecated
    protected void engineSetParameter(String name, Object value) {
        throw new UnsupportedOperationException(next.algorithm() + " has no parameter " + name);
    }

    @Override
    @Deprecated
    protected Object engineGetParameter(String name) {
        throw new UnsupportedOperationException(next.algorithm() + " has no parameter " + name);
    }

    private void begin(Key given, Start onDelegate) {
        card.forget();
        delegate = null;
        key = given;
        start = onDelegate;
        hasInput = false;
    }

    private void passOn(InvalidKeyException declined) throws InvalidKeyException {
        Start onDelegate = start;
        boolean isWrapped = key instanceof WrappedKey;
        begin(null, null);
        if (isWrapped) {
            throw declined;
        }
        delegate =
                next.choose(
                        provider -> {
                            Signature signature = newDelegate(provider);
                            onDelegate.on(signature);
                            return signature;
                        },
                        declined);
    }

    private void passOn(AlgorithmParameterSpec given, InvalidAlgorithmParameterException declined)
            throws InvalidAlgorithmParameterException {
        if (key instanceof WrappedKey || hasInput) {
            throw declined;
        }
        Signature chosen =
                next.choose(
                        provider -> {
                            Signature signature = Signature.getInstance(next.algorithm(), provider);
                            try {
                                if (start != null) {
                                    start.on(signature);
                                }
                            } catch (InvalidKeyException e) {
                                throw new InvalidAlgorithmParameterException(e);
                            }
                            signature.setParameter(given);
                            return signature;
                        },
                        declined);
        begin(null, null);
        delegate = chosen;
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
