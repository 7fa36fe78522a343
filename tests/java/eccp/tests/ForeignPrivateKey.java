// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import java.math.BigInteger;
import java.security.interfaces.ECPrivateKey;
import java.security.spec.ECParameterSpec;

/** Another provider's key, holding what no key factory would accept. */
record ForeignPrivateKey(ECParameterSpec getParams, BigInteger getS) implements ECPrivateKey {
    @Override
    public String getAlgorithm() {
        return "EC";
    }

    @Override
    public String getFormat() {
        return null;
    }

    @Override
    public byte[] getEncoded() {
        return null;
    }
}
