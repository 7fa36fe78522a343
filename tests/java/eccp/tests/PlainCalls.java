// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.ECDSA;
import static eccp.tests.Jca.MESSAGE;
import static eccp.tests.Jca.SUN_EC;

import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.jce.ECNamedCurveTable;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Security;
import java.security.Signature;
import java.security.interfaces.ECKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

import javax.crypto.KeyAgreement;

/** Uses of the JCA that name no provider. Each gives the same text whenever it is run. */
final class PlainCalls {
    private static final HexFormat HEX = HexFormat.of();
    private static final ECGenParameterSpec P256 = new ECGenParameterSpec("secp256r1");

    final Map<String, Callable<Object>> all = new LinkedHashMap<>();

    private final KeyPair own = Jca.generate(SUN_EC, "secp256r1");
    private final KeyPair peer = Jca.generate(SUN_EC, "secp256r1");
    private final KeyPair p384 = Jca.generate(SUN_EC, "secp384r1");
    private final KeyPair binary = Jca.generate(Jca.bouncyCastle(), "sect283k1");
    private final KeyPair x25519 = KeyPairGenerator.getInstance("X25519").generateKeyPair();
    private final KeyPair x448 = KeyPairGenerator.getInstance("X448").generateKeyPair();
    private final ECParameterSpec p256 = ((ECKey) own.getPublic()).getParams();

    private interface Use<T> {
        Object of(T engine) throws Exception;
    }

    /** A key that offers nothing but its encoding. */
    private record EncodedKey(String getAlgorithm, String getFormat, byte[] getEncoded)
            implements PublicKey {}

    PlainCalls() throws GeneralSecurityException {
        addGenerators();
        addSignatures();
        addMalformedSignatures();
        addAgreements();
        all.put("list of curves", PlainCalls::listCurves);
    }

    private static String listCurves() {
        Provider first = Security.getProviders("AlgorithmParameters.EC")[0];
        return first.getProperty("AlgorithmParameters.EC SupportedCurves")
                + first.getService("AlgorithmParameters", "EC").getAttribute("SupportedCurves");
    }

    private void addGenerators() {
        generator("by name", "EC", g -> describe(g, P256));
        generator("by parameters", "EC", g -> describe(g, p256));
        generator("by default", "EC", g -> describe(g.generateKeyPair()));
        generator("on a binary curve", "EC", g -> describe(g, new ECGenParameterSpec("sect283k1")));
        generator("on no curve", "EC", g -> describe(g, new ECGenParameterSpec("nonsense")));
        generator("with null", "EC", g -> describe(g, null));
        generator(
                "by BouncyCastle's parameters",
                "EC",
                g -> describe(g, ECNamedCurveTable.getParameterSpec("secp256r1")));
        for (int size : new int[] {0, 239, 256}) {
            generator("of size " + size, "EC", g -> describe(g, size));
        }
        generator(
                "after a refusal",
                "EC",
                g -> {
                    try {
                        g.initialize(NamedParameterSpec.X448);
                    } catch (InvalidAlgorithmParameterException expected) {
                        g.initialize(P256);
                    }
                    return describe(g.generateKeyPair());
                });
        generator("from a seed", "EC", g -> seeded(g, P256));
        generator("from a seed", "XDH", g -> seeded(g, NamedParameterSpec.X25519));
        generator("by default", "X25519", g -> describe(g.generateKeyPair()));
        generator("for X448", "X25519", g -> describe(g, NamedParameterSpec.X448));
        generator("by name", "XDH", g -> describe(g, NamedParameterSpec.X25519));
        generator("of size 448", "XDH", g -> describe(g, 448));
        generator(
                "for X448 after getProvider()",
                "XDH",
                g -> {
                    g.getProvider();
                    return describe(g, NamedParameterSpec.X448);
                });
        generator("and its provider's KeyFactory", "EC", g -> decode(g, own));
        generator("and its provider's KeyFactory", "XDH", g -> decode(g, x448));
    }

    private void addSignatures() {
        signature("on P-256", ECDSA, s -> roundTrip(s, own, MESSAGE));
        signature("on a binary curve", ECDSA, s -> roundTrip(s, binary, MESSAGE));
        signature("with an X25519 key", ECDSA, s -> roundTrip(s, x25519, MESSAGE));
        signature("of nothing", "NONEwithECDSA", s -> roundTrip(s, own, new byte[0]));
        signature(
                "of a long message",
                "NONEwithECDSA",
                s -> {
                    s.initSign(own.getPrivate());
                    for (int i = 0; i < 200; i++) {
                        s.update((byte) i);
                    }
                    byte[] start = new byte[32];
                    for (int i = 0; i < start.length; i++) {
                        start[i] = (byte) i;
                    }
                    return Jca.verify(SUN_EC, "NONEwithECDSA", own.getPublic(), start, s.sign());
                });
        signature(
                "reused across curves",
                ECDSA,
                s ->
                        List.of(
                                roundTrip(s, own, MESSAGE),
                                roundTrip(s, binary, MESSAGE),
                                roundTrip(s, own, MESSAGE)));
        signature(
                "with an encoded key after getProvider()",
                ECDSA,
                s -> {
                    s.getProvider();
                    byte[] made = Jca.sign(SUN_EC, ECDSA, own.getPrivate(), MESSAGE);
                    return verify(s, encoded(own), made);
                });
        signature(
                "with a key out of range",
                ECDSA,
                s -> {
                    s.initSign(new ForeignPrivateKey(p256, p256.getOrder().add(BigInteger.ONE)));
                    return s.sign().length > 0;
                });
        signature(
                "with parameters",
                ECDSA,
                s -> {
                    s.setParameter(p256);
                    return List.of(roundTrip(s, own, MESSAGE), s.getParameters() != null);
                });
        signature(
                "with another curve's parameters",
                ECDSA,
                s -> {
                    s.setParameter(((ECKey) p384.getPublic()).getParams());
                    return roundTrip(s, own, MESSAGE);
                });
        signature(
                "and its provider's AlgorithmParameters",
                ECDSA,
                s -> {
                    AlgorithmParameters curve =
                            AlgorithmParameters.getInstance("EC", s.getProvider());
                    curve.init(P256);
                    return HEX.formatHex(curve.getEncoded());
                });
    }

    private void addMalformedSignatures() throws GeneralSecurityException {
        byte[] padded;
        do {
            padded = Jca.sign(SUN_EC, ECDSA, own.getPrivate(), MESSAGE);
        } while (padded[3] != 33);
        // A common mistake of other libraries: r lacks the zero that keeps it positive.
        byte[] negative =
                ByteBuffer.allocate(padded.length - 1)
                        .put(new byte[] {padded[0], (byte) (padded[1] - 1), padded[2], 32})
                        .put(padded, 5, padded.length - 5)
                        .array();
        byte[] trailing = Arrays.copyOf(padded, padded.length + 1);
        signature("with a negative r", ECDSA, s -> verify(s, own.getPublic(), negative));
        signature("with a trailing byte", ECDSA, s -> verify(s, own.getPublic(), trailing));
        signature("that is empty", ECDSA, s -> verify(s, own.getPublic(), new byte[0]));
        signature(
                "that is short",
                ECDSA + "inP1363Format",
                s -> verify(s, own.getPublic(), new byte[62]));
    }

    private void addAgreements() {
        agreement("on P-256", "ECDH", a -> secret(agree(a, own, peer)));
        agreement("on X25519", "XDH", a -> secret(agree(a, x25519, x25519)));
        agreement("on a binary curve", "ECDH", a -> secret(agree(a, binary, binary)));
        for (String algorithm : List.of("TlsPremasterSecret", "AES", "AES[128]", "DESede")) {
            agreement(
                    "for " + algorithm,
                    "ECDH",
                    a -> HEX.formatHex(agree(a, own, peer).generateSecret(algorithm).getEncoded()));
        }
        agreement("read twice", "ECDH", a -> secret(agree(a, own, peer)) + secret(a));
        agreement(
                "with a second peer",
                "ECDH",
                a -> {
                    agree(a, own, peer).doPhase(own.getPublic(), true);
                    return secret(a);
                });
        agreement(
                "with an encoded peer",
                "ECDH",
                a -> secret(agree(a, own, new KeyPair(encoded(peer), null))));
        agreement(
                "reused across curves",
                "XDH",
                a -> secret(agree(a, x25519, x25519)) + secret(agree(a, x448, x448)));
        agreement(
                "on X448 after getProvider()",
                "XDH",
                a -> {
                    a.getProvider();
                    return secret(agree(a, x448, x448));
                });
        agreement(
                "with another curve's parameters",
                "XDH",
                a -> {
                    a.init(x25519.getPrivate(), NamedParameterSpec.X448);
                    return "accepted";
                });
    }

    private void generator(String name, String algorithm, Use<KeyPairGenerator> use) {
        all.put(algorithm + " key " + name, () -> use.of(KeyPairGenerator.getInstance(algorithm)));
    }

    private void signature(String name, String algorithm, Use<Signature> use) {
        all.put("signature " + name, () -> use.of(Signature.getInstance(algorithm)));
    }

    private void agreement(String name, String algorithm, Use<KeyAgreement> use) {
        all.put("agreement " + name, () -> use.of(KeyAgreement.getInstance(algorithm)));
    }

    private static Object describe(KeyPairGenerator generator, AlgorithmParameterSpec curve)
            throws GeneralSecurityException {
        generator.initialize(curve);
        return describe(generator.generateKeyPair());
    }

    private static Object describe(KeyPairGenerator generator, int size) {
        generator.initialize(size);
        return describe(generator.generateKeyPair());
    }

    /** All but the keys' values. */
    private static Object describe(KeyPair pair) {
        byte[] pkcs8 = pair.getPrivate().getEncoded();
        var publicInfo = SubjectPublicKeyInfo.getInstance(pair.getPublic().getEncoded());
        return List.of(
                pair.getPublic().getClass(),
                pair.getPrivate().getClass(),
                pair.getPublic().getAlgorithm(),
                pair.getPrivate().getAlgorithm(),
                publicInfo
                        .getAlgorithm()
                        .equals(PrivateKeyInfo.getInstance(pkcs8).getPrivateKeyAlgorithm()),
                String.valueOf(publicInfo.getAlgorithm().getParameters()),
                pkcs8.length,
                HEX.formatHex(pkcs8)
                        .contains(HEX.formatHex(publicInfo.getPublicKeyData().getBytes())));
    }

    private static String seeded(KeyPairGenerator generator, AlgorithmParameterSpec curve)
            throws GeneralSecurityException {
        SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
        random.setSeed(MESSAGE);
        generator.initialize(curve, random);
        return HEX.formatHex(generator.generateKeyPair().getPublic().getEncoded());
    }

    private static Object decode(KeyPairGenerator generator, KeyPair pair)
            throws GeneralSecurityException {
        return KeyFactory.getInstance(generator.getAlgorithm(), generator.getProvider())
                .generatePublic(new X509EncodedKeySpec(pair.getPublic().getEncoded()))
                .getClass();
    }

    private static PublicKey encoded(KeyPair pair) {
        return new EncodedKey("EC", "X.509", pair.getPublic().getEncoded());
    }

    /** Also checked by BouncyCastle, so that two equal mistakes do not pass. */
    private static boolean roundTrip(Signature signature, KeyPair pair, byte[] message)
            throws GeneralSecurityException {
        signature.initSign(pair.getPrivate());
        signature.update(ByteBuffer.wrap(message));
        byte[] made = signature.sign();
        signature.initVerify(pair.getPublic());
        signature.update(message);
        return signature.verify(made)
                && Jca.verify(
                        Jca.bouncyCastle(),
                        signature.getAlgorithm(),
                        pair.getPublic(),
                        message,
                        made);
    }

    private static boolean verify(Signature signature, PublicKey key, byte[] made)
            throws GeneralSecurityException {
        signature.initVerify(key);
        signature.update(MESSAGE);
        return signature.verify(made);
    }

    private static KeyAgreement agree(KeyAgreement agreement, KeyPair own, KeyPair peer)
            throws GeneralSecurityException {
        agreement.init(own.getPrivate());
        agreement.doPhase(peer.getPublic(), true);
        return agreement;
    }

    private static String secret(KeyAgreement agreement) {
        return HEX.formatHex(agreement.generateSecret());
    }
}
