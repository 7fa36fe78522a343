// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.spec.RSAKeyGenParameterSpec;
import java.security.spec.RSAPrivateKeySpec;
import java.security.spec.RSAPublicKeySpec;
import java.util.Map;
import java.util.stream.Stream;

/** Which RSA keys go to the card: wrapped ones always, and plain ones only if a setting says so. */
final class RsaKeys {
    static final String JDK_PROVIDER = "SunRsaSign";

    /** libeccp's number, by the modulus's bits. */
    static final Map<Integer, Integer> SIZES =
            Map.of(
                    2048, Contract.ALGORITHM_RSA2048,
                    3072, Contract.ALGORITHM_RSA3072,
                    4096, Contract.ALGORITHM_RSA4096);

    private static final String PROPERTY = "eccp.plainRsa";

    private RsaKeys() {}

    /** The system property, if it is set, overrides ECCP_PLAIN_RSA. */
    static void readProperty() {
        String place = System.getProperty(PROPERTY);
        if (place != null) {
            LibEccp.setPlainRsaOnCard(place.equals("card"));
        }
    }

    /** Every RSA key in the JVM comes by here, so with the setting off this throws nothing. */
    static boolean areForCard(Key key) {
        if (!(key instanceof RSAPrivateCrtKey) || !LibEccp.plainRsaOnCard()) {
            return key instanceof WrappedKey.Rsa;
        }
        try {
            toNative(key).close();
            return true;
        } catch (InvalidKeyException declined) {
            Health.DECLINED.increment();
            return false;
        }
    }

    /** A key that it takes is an RSAKey. */
    static NativeKey toNative(Key key) throws InvalidKeyException {
        if (key instanceof WrappedKey.Rsa wrapped) {
            return wrapped.toNative();
        } else if (!(key instanceof RSAPrivateCrtKey plain)) {
            throw Keys.decline(key, "is not an RSA private key with its primes");
        } else if (!LibEccp.plainRsaOnCard()) {
            throw Keys.decline(key, "is not wrapped, and ECCP_PLAIN_RSA is not \"card\"");
        } else {
            return NativeKey.ofRsa(numbersOf(plain));
        }
    }

    /** The card has one public exponent. */
    static PublicKey publicKey(BigInteger modulus) throws GeneralSecurityException {
        return KeyFactory.getInstance("RSA", JDK_PROVIDER)
                .generatePublic(new RSAPublicKeySpec(modulus, RSAKeyGenParameterSpec.F4));
    }

    /** A key of this size, with no secret. It shows how another provider would set itself up. */
    static PrivateKey standIn(BigInteger modulus) throws GeneralSecurityException {
        return KeyFactory.getInstance("RSA", JDK_PROVIDER)
                .generatePrivate(new RSAPrivateKeySpec(modulus, RSAKeyGenParameterSpec.F4));
    }

    /** Some tokens' keys implement the interface, and then give null or throw. */
    private static byte[][] numbersOf(RSAPrivateCrtKey key) throws InvalidKeyException {
        try {
            return Stream.of(
                            key.getModulus(),
                            key.getPublicExponent(),
                            key.getPrimeP(),
                            key.getPrimeQ(),
                            key.getPrimeExponentP(),
                            key.getPrimeExponentQ(),
                            key.getCrtCoefficient())
                    .map(BigInteger::toByteArray)
                    .toArray(byte[][]::new);
        } catch (RuntimeException withheld) {
            throw Keys.decline(key, "does not reveal its value");
        }
    }
}
