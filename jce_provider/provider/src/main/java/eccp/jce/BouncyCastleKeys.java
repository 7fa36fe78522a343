// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.Provider;
import java.security.PublicKey;
import java.security.spec.KeySpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;

/**
 * Key pairs as BouncyCastle's generators make them: of its own classes, and with the public key in
 * the private key's encoding, which its PEM reader needs. Only an encoding can put it there.
 */
final class BouncyCastleKeys {
    private BouncyCastleKeys() {}

    static boolean areMadeBy(Provider provider) {
        return provider.getName().equals("BC");
    }

    /** RFC 5915's ECPrivateKey in PKCS#8. */
    static KeyPair ec(Provider provider, KeySpec publicSpec, byte[] scalar)
            throws GeneralSecurityException {
        KeyFactory factory = KeyFactory.getInstance("EC", provider);
        PublicKey publicKey = factory.generatePublic(publicSpec);
        PublicKeyInfo info = PublicKeyInfo.of(publicKey);
        byte[] privateKey =
                Der.encode(
                        Der.SEQUENCE,
                        version(1),
                        Der.encode(Der.OCTET_STRING, scalar.clone()),
                        Der.encode(Der.EXPLICIT, info.parameters()),
                        Der.encode(Der.EXPLICIT | 1, Der.encode(Der.BIT_STRING, info.bits)));
        return pair(
                factory,
                publicKey,
                version(0),
                Der.encode(Der.SEQUENCE, info.algorithm),
                Der.encode(Der.OCTET_STRING, privateKey));
    }

    /** RFC 8410's CurvePrivateKey in RFC 5958's second version of PKCS#8. */
    static KeyPair curve25519(Provider provider, String name, KeySpec publicSpec, byte[] secret)
            throws GeneralSecurityException {
        KeyFactory factory = KeyFactory.getInstance(name, provider);
        PublicKey publicKey = factory.generatePublic(publicSpec);
        PublicKeyInfo info = PublicKeyInfo.of(publicKey);
        return pair(
                factory,
                publicKey,
                version(1),
                Der.encode(Der.SEQUENCE, info.algorithm),
                Der.encode(Der.OCTET_STRING, Der.encode(Der.OCTET_STRING, secret.clone())),
                Der.encode(Der.IMPLICIT | 1, info.bits));
    }

    private static KeyPair pair(KeyFactory factory, PublicKey publicKey, byte[]... fields)
            throws GeneralSecurityException {
        byte[] pkcs8 = Der.encode(Der.SEQUENCE, fields);
        try {
            return new KeyPair(publicKey, factory.generatePrivate(new PKCS8EncodedKeySpec(pkcs8)));
        } finally {
            Arrays.fill(pkcs8, (byte) 0);
        }
    }

    private static byte[] version(int number) {
        return Der.encode(Der.INTEGER, BigInteger.valueOf(number).toByteArray());
    }

    /** The contents of a SubjectPublicKeyInfo's two fields. */
    private record PublicKeyInfo(byte[] algorithm, byte[] bits) {
        static PublicKeyInfo of(PublicKey key) {
            ByteBuffer fields =
                    ByteBuffer.wrap(Der.readContents(ByteBuffer.wrap(key.getEncoded())));
            return new PublicKeyInfo(Der.readContents(fields), Der.readContents(fields));
        }

        /** What follows the algorithm's OID. */
        byte[] parameters() {
            ByteBuffer fields = ByteBuffer.wrap(algorithm);
            Der.readContents(fields);
            return Arrays.copyOfRange(algorithm, fields.position(), algorithm.length);
        }
    }
}
