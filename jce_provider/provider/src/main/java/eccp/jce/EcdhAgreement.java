// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.ProviderException;
import java.security.spec.AlgorithmParameterSpec;

/** ECDH on the Weierstrass curves. */
final class EcdhAgreement extends Agreement<PrivateOperand> {
    EcdhAgreement(NextProviders next) {
        super(next);
    }

    @Override
    PrivateOperand accept(Key key) throws InvalidKeyException {
        return PrivateOperand.of(key);
    }

    @Override
    void check(AlgorithmParameterSpec parameters) throws InvalidAlgorithmParameterException {
        throw new InvalidAlgorithmParameterException("ECDH takes no parameters");
    }

    @Override
    byte[] agree(PrivateOperand own, Key key) throws InvalidKeyException {
        PublicOperand peer = PublicOperand.of(key);
        if (peer.curve() != own.curve) {
            throw new InvalidKeyException(
                    "the peer's key is on " + peer.curve().name() + ", not " + own.curve.name());
        }
        try (Request request = new Request()) {
            return switch (request.ecdh(own.curve, own.bytes(), peer.point()).run()) {
                case LibEccp.OK -> request.result();
                case LibEccp.ERR_BAD_POINT -> throw own.curve.notAPoint();
                default -> throw new ProviderException(request.reportFailure());
            };
        }
    }
}
