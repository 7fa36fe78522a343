// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECCP;
import static eccp.tests.Jca.ECDSA;
import static eccp.tests.Jca.MESSAGE;
import static eccp.tests.Jca.SUN_EC;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.jcajce.provider.asymmetric.util.EC5Util;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.Provider;
import java.security.interfaces.ECPrivateKey;
import java.security.interfaces.ECPublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.List;
import java.util.stream.Stream;

/** Every curve and algorithm, against SunEC and BouncyCastle, in both directions. */
class CrossCheckTest {
    private static final List<String> SUN_EC_COMPUTES_ON = List.of("P-256", "P-384", "P-521");

    static Stream<Arguments> peersAndCurves() {
        return Stream.concat(
                SUN_EC_COMPUTES_ON.stream().map(curve -> Arguments.of(SUN_EC, "NIST " + curve)),
                Jca.cardCurves().stream().map(curve -> Arguments.of(Jca.bouncyCastle(), curve)));
    }

    static Stream<String> hashes() {
        return Stream.of(
                "NONE",
                "SHA1",
                "SHA224",
                "SHA256",
                "SHA384",
                "SHA512",
                "SHA3-224",
                "SHA3-256",
                "SHA3-384",
                "SHA3-512");
    }

    static Stream<Arguments> peersAndAlgorithms() {
        return hashes().flatMap(
                        hash ->
                                Stream.of(
                                        Arguments.of(SUN_EC, hash + "withECDSA"),
                                        Arguments.of(SUN_EC, hash + "withECDSAinP1363Format"),
                                        Arguments.of(
                                                Jca.bouncyCastle(),
                                                hash
                                                        + (hash.equals("NONE")
                                                                ? "withECDSA"
                                                                : "withPLAIN-ECDSA"))));
    }

    @ParameterizedTest
    @MethodSource("peersAndAlgorithms")
    void algorithmsAgree(Provider peer, String algorithm) throws Exception {
        signBothWays(peer, algorithm, Jca.generate(peer, "secp256r1"));
    }

    @ParameterizedTest
    @MethodSource("peersAndCurves")
    void signaturesAgree(Provider peer, String curve) throws Exception {
        signBothWays(peer, "SHA512withECDSA", Jca.generate(peer, curve));
    }

    @ParameterizedTest
    @MethodSource("peersAndCurves")
    void anotherMessageIsRefused(Provider peer, String curve) throws Exception {
        KeyPair pair = Jca.generate(peer, curve);
        byte[] signature = Jca.sign(peer, ECDSA, pair.getPrivate(), new byte[0]);
        assertFalse(Jca.verify(ECCP, ECDSA, pair.getPublic(), MESSAGE, signature));
    }

    @ParameterizedTest
    @MethodSource("peersAndCurves")
    void secretsAgree(Provider peer, String curve) throws Exception {
        KeyPair ours = Jca.generate(ECCP, curve);
        KeyPair theirs = Jca.generate(peer, curve);
        assertArrayEquals(
                Jca.agree(peer, theirs.getPrivate(), ours.getPublic()),
                Jca.agree(ECCP, ours.getPrivate(), theirs.getPublic()));
    }

    @ParameterizedTest
    @MethodSource("eccp.tests.Jca#cardCurves")
    void keysSurviveTheStandardForms(String curve) throws Exception {
        KeyPair pair = Jca.generate(ECCP, curve);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(pair);
        }
        KeyPair copy =
                (KeyPair)
                        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))
                                .readObject();
        assertEquals(pair.getPrivate(), copy.getPrivate());
        assertEquals(pair.getPublic(), copy.getPublic());

        KeyFactory reader = KeyFactory.getInstance("EC", Jca.bouncyCastle());
        var secret =
                (ECPrivateKey)
                        reader.generatePrivate(
                                new PKCS8EncodedKeySpec(copy.getPrivate().getEncoded()));
        var known =
                (ECPublicKey)
                        reader.generatePublic(
                                new X509EncodedKeySpec(copy.getPublic().getEncoded()));
        assertEquals(
                EC5Util.convertPoint(
                        ECNamedCurveTable.getByName(curve).getG().multiply(secret.getS())),
                known.getW());
    }

    static Stream<String> realHashes() {
        return hashes().skip(1);
    }

    @ParameterizedTest
    @MethodSource("realHashes")
    void oidsAreBouncyCastles(String hash) {
        for (String name : List.of(hash + "withECDSA", hash + "withPLAIN-ECDSA")) {
            Provider peer = Jca.bouncyCastle();
            List<String> oids =
                    peer.stringPropertyNames().stream()
                            .filter(
                                    key ->
                                            key.matches(
                                                    "Alg\\.Alias\\.Signature\\.(OID\\.)?[0-9.]+"))
                            .map(key -> key.substring("Alg.Alias.Signature.".length()))
                            .filter(
                                    oid ->
                                            peer.getService("Signature", oid)
                                                    .getClassName()
                                                    .equals(
                                                            peer.getService("Signature", name)
                                                                    .getClassName()))
                            .filter(
                                    oid ->
                                            oid.matches(
                                                    "(OID\\.)?(1\\.2\\.840|2\\.16\\.840|0\\.4\\.0\\.127\\.0\\.7\\.1)\\..*"))
                            .toList();
            assertFalse(oids.isEmpty(), name);
            oids.forEach(
                    oid ->
                            assertSame(
                                    ECCP.getService("Signature", name),
                                    ECCP.getService("Signature", oid),
                                    oid));
        }
    }

    private static void signBothWays(Provider peer, String algorithm, KeyPair pair)
            throws Exception {
        byte[] ours = Jca.sign(ECCP, algorithm, pair.getPrivate(), MESSAGE);
        assertTrue(Jca.verify(peer, algorithm, pair.getPublic(), MESSAGE, ours));
        byte[] theirs = Jca.sign(peer, algorithm, pair.getPrivate(), MESSAGE);
        assertTrue(Jca.verify(ECCP, algorithm, pair.getPublic(), MESSAGE, theirs));
    }
}
