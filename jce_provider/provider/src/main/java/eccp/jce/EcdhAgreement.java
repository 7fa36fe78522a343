// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.ProviderException;
import java.security.spec.AlgorithmParameterSpec;

/** ECDH on the Weierstrass curves. */
final class EcdhAgreement extends Agreement {
    EcdhAgreement(NextProviders next) {
        super(next);
    }

    @Override
    NativeKey accept(Key key) throws InvalidKeyException {
        return PrivateOperand.of(key).toNative();
    }

    @Override
    void check(AlgorithmParameterSpec parameters) throws InvalidAlgorithmParameterException {
        throw new InvalidAlgorithmParameterException("ECDH takes no parameters");
    }

    @Override
    byte[] agree(NativeKey own, Key key) throws InvalidKeyException {
        PublicOperand peer = PublicOperand.of(key);
        if (peer.curve().id() != own.curve) {
            String ownCurve = NativeLibrary.text(LibEccp.curveName(own.curve));
            throw new InvalidKeyException(
                    "the peer's key is on " + peer.curve().name() + ", not " + ownCurve);
        }
        try (Request request = new Request()) {
            return switch (request.run(Operation.ECDH, own, peer.point())) {
                case LibEccp.OK -> request.result();
                case LibEccp.ERR_BAD_POINT -> throw peer.curve().notAPoint();
                default -> throw new ProviderException(request.reportFailure());
            };
        }
    }
}
