// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.interfaces.XECPrivateKey;
import java.security.spec.AlgorithmParameterSpec;

/** XDH on X25519. */
final class X25519Agreement extends Agreement {
    X25519Agreement(NextProviders next) {
        super(next);
    }

    @Override
    NativeKey accept(Key key) throws InvalidKeyException {
        PrivateKey own = X25519.privateKey(key);
        return own instanceof XECPrivateKey plain
                ? NativeKey.ofPrivate(Curve25519.X25519.id, plain.getScalar().orElseThrow())
                : ((WrappedKey) own).toNative();
    }

    @Override
    void check(AlgorithmParameterSpec parameters) throws InvalidAlgorithmParameterException {
        if (!Curve25519.X25519.isNamedBy(parameters)) {
            throw new InvalidAlgorithmParameterException("the parameters do not name X25519");
        }
    }

    @Override
    byte[] agree(NativeKey own, Key key) throws InvalidKeyException {
        byte[] peer = X25519.publicString(key);
        try (Request request = new Request()) {
            return switch (request.run(Operation.ECDH, own, peer)) {
                case LibEccp.OK -> request.result();
                case LibEccp.ERR_BAD_POINT ->
                        throw new InvalidKeyException("the peer's point has small order");
                default -> throw new ProviderException(request.reportFailure());
            };
        }
    }
}
