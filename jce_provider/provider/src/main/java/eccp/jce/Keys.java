// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidKeyException;
import java.security.Key;
import java.security.interfaces.ECKey;

/** Declines keys. When an init method throws, the JCA offers the key to the next provider. */
final class Keys {
    private Keys() {}

    static <K extends Key & ECKey> Curve curveOf(K key) throws InvalidKeyException {
        return Curves.find(key.getParams())
                .orElseThrow(() -> decline(key, "is on a curve that eccp does not have"));
    }

    /** Names the key's class alone: some keys print their secret in toString(). */
    static InvalidKeyException decline(Key key, String reason) {
        Health.DECLINED.increment();
        String kind = key == null ? "null" : key.getClass().getName();
        return new InvalidKeyException("the key (" + kind + ") " + reason);
    }
}
