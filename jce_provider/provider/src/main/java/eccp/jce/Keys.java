// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.security.InvalidKeyException;
import java.security.Key;
import java.security.interfaces.ECKey;

/** Declines the keys that the card cannot use. */
final class Keys {
    /** Unlike an invalid key, this one may be of use to another provider. */
    static final class Declined extends InvalidKeyException {
        private static final long serialVersionUID = 1L;

        private Declined(String message) {
            super(message);
        }
    }

    /** What an object says when it is used after an initialisation that failed. */
    static final String REFUSED = "the last key was refused; initialise with another";

    private Keys() {}

    static <K extends Key & ECKey> Curve curveOf(K key) throws InvalidKeyException {
        return Curves.find(key.getParams())
                .orElseThrow(() -> decline(key, "is on a curve that eccp does not have"));
    }

    /** Names the key's class alone: some keys print their secret in toString(). */
    static Declined decline(Key key, String reason) {
        String kind = key == null ? "null" : key.getClass().getName();
        return new Declined("the key (" + kind + ") " + reason);
    }
}
