// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import static eccp.tests.Jca.MESSAGE;

import java.nio.ByteBuffer;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.EdDSAParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

import javax.crypto.Cipher;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;
import javax.crypto.spec.SecretKeySpec;

/** As {@link PlainCalls}. "Bound" objects have had getProvider() called before their first key. */
final class RsaAndEdDsaCalls {
    private static final HexFormat HEX = HexFormat.of();
    private static final String OAEP = "RSA/ECB/OAEPWithSHA-256AndMGF1Padding";

    /** With no salt, so that it repeats. */
    private static final PSSParameterSpec PSS =
            new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 0, 1);

    private static final OAEPParameterSpec LABELLED =
            new OAEPParameterSpec(
                    "SHA-384", "MGF1", MGF1ParameterSpec.SHA1, new PSource.PSpecified(MESSAGE));

    final Map<String, Callable<Object>> all = new LinkedHashMap<>();

    private final KeyPair ed25519 = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    private final KeyPair ed448 = KeyPairGenerator.getInstance("Ed448").generateKeyPair();
    private final KeyPair rsa =
            new KeyPair(KeyFiles.wrapped().getPublicKey(), KeyFiles.plain("RSA"));

    RsaAndEdDsaCalls() throws Exception {
        addEdDsa();
        addRsaSignatures();
        addPssDefaults();
        addRsaCiphers();
        addOaep();
    }

    private void addEdDsa() {
        all.put("Ed25519 key", () -> seeded("Ed25519", NamedParameterSpec.ED25519));
        for (String family : List.of("EdDSA", "XDH")) {
            all.put(
                    family + " key by default",
                    () -> {
                        KeyPair pair = KeyPairGenerator.getInstance(family).generateKeyPair();
                        return pair.getPrivate().getClass() + pair.getPrivate().getAlgorithm();
                    });
        }
        all.put("EdDSA key for Ed448", () -> seeded("EdDSA", NamedParameterSpec.ED448));
        all.put("Ed25519 key for Ed448", () -> seeded("Ed25519", NamedParameterSpec.ED448));
        all.put("Ed25519", () -> roundTrip(Signature.getInstance("Ed25519"), ed25519));
        all.put("EdDSA on Ed448", () -> roundTrip(Signature.getInstance("EdDSA"), ed448));
        all.put("bound EdDSA on Ed448", () -> roundTrip(bound("EdDSA"), ed448));
        all.put("bound Ed25519 on Ed448", () -> roundTrip(bound("Ed25519"), ed448));
        Map.of(
                        "pure", new EdDSAParameterSpec(false),
                        "prehash", new EdDSAParameterSpec(true),
                        "context", new EdDSAParameterSpec(false, MESSAGE),
                        "PSS", PSS)
                .forEach((name, given) -> addParameters("Ed25519", name, given, ed25519));
        all.put(
                "Ed25519 with null after a context",
                () -> {
                    Signature signature = Signature.getInstance("Ed25519");
                    signature.setParameter(new EdDSAParameterSpec(false, MESSAGE));
                    signature.setParameter((AlgorithmParameterSpec) null);
                    return roundTrip(signature, ed25519);
                });
        all.put(
                "Ed25519 that is short",
                () -> {
                    Signature verifier = Signature.getInstance("Ed25519");
                    verifier.initVerify(ed25519.getPublic());
                    verifier.update(MESSAGE);
                    return verifier.verify(new byte[63]);
                });
    }

    private void addRsaSignatures() {
        for (String name : List.of("SHA256withRSA", "NONEwithRSA", "1.2.840.113549.1.1.5")) {
            all.put(
                    name,
                    () -> {
                        Signature signature = Signature.getInstance(name);
                        return roundTrip(signature, rsa) + servedBy(signature.getProvider());
                    });
            all.put("bound " + name, () -> roundTrip(bound(name), rsa));
        }
        all.put("bound SHA256withRSA on Ed25519", () -> roundTrip(bound("SHA256withRSA"), ed25519));
        addParameters("RSASSA-PSS", "its own", PSS, rsa);
        addParameters("RSASSA-PSS", "EdDSA's", new EdDSAParameterSpec(false), rsa);
        var notTheJdks = new PSSParameterSpec("MD5", "MGF1", new MGF1ParameterSpec("MD5"), 0, 1);
        addParameters("RSASSA-PSS", "MD5", notTheJdks, rsa);
        addParameters("SHA256withRSA", "PSS", PSS, rsa);
        all.put(
                "the companions in the provider of a bound RSA signature",
                () -> {
                    Provider provider = bound("RSASSA-PSS").getProvider();
                    return List.of(
                            KeyFactory.getInstance("RSA", provider).getProvider(),
                            KeyPairGenerator.getInstance("RSA", provider).getProvider(),
                            AlgorithmParameters.getInstance("RSASSA-PSS", provider).getProvider());
                });
        all.put("the RSA key factory", () -> KeyFactory.getInstance("RSA").getProvider());
    }

    /** Only BouncyCastle has defaults, and the second name. */
    private void addPssDefaults() {
        for (String name : List.of("RSASSA-PSS", "SHA256withRSAandMGF1")) {
            all.put(name + " before a key", () -> describe(bound(name).getParameters()));
            all.put(
                    name + " by default",
                    () -> {
                        Signature signer = Signature.getInstance(name);
                        signer.initSign(rsa.getPrivate());
                        signer.update(MESSAGE);
                        byte[] made = signer.sign();
                        return Jca.verify(Jca.bouncyCastle(), name, rsa.getPublic(), MESSAGE, made)
                                + describe(signer.getParameters());
                    });
        }
        addParameters("SHA256withRSAandMGF1", "its own", PSS, rsa);
        addParameters("SHA384withRSAandMGF1", "another hash's", PSS, rsa);
    }

    private void addOaep() {
        all.put("OAEP before a key", () -> describe(Cipher.getInstance(OAEP).getParameters()));
        for (int mode : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
            all.put(
                    "bound OAEP after parameters in mode " + mode,
                    () -> {
                        Cipher cipher = Cipher.getInstance(OAEP);
                        cipher.getProvider();
                        Key key = mode == Cipher.ENCRYPT_MODE ? rsa.getPublic() : rsa.getPrivate();
                        cipher.init(mode, key, LABELLED);
                        cipher.init(Cipher.ENCRYPT_MODE, rsa.getPublic());
                        byte[] ciphertext = cipher.doFinal(MESSAGE);
                        cipher.init(Cipher.DECRYPT_MODE, rsa.getPrivate());
                        return HEX.formatHex(cipher.doFinal(ciphertext))
                                + describe(cipher.getParameters());
                    });
        }
        // Around the longest message, and the modulus.
        for (int room : new int[] {189, 190, 255, 256}) {
            all.put(
                    "OAEP into " + room + " bytes",
                    () -> {
                        Cipher encryption = Cipher.getInstance(OAEP);
                        encryption.init(Cipher.ENCRYPT_MODE, rsa.getPublic());
                        byte[] input = encryption.doFinal(MESSAGE);
                        Cipher cipher = Cipher.getInstance(OAEP);
                        cipher.init(Cipher.DECRYPT_MODE, rsa.getPrivate());
                        return List.of(
                                cipher.getBlockSize(),
                                cipher.getOutputSize(input.length),
                                cipher.doFinal(input, 0, input.length, new byte[room]));
                    });
        }
    }

    private void addRsaCiphers() {
        for (String name : List.of("RSA", "RSA/ECB/PKCS1Padding", OAEP, "RSA/ECB/NoSuchPadding")) {
            all.put(
                    name,
                    () -> {
                        Cipher cipher = Cipher.getInstance(name);
                        return roundTrip(cipher) + servedBy(cipher.getProvider());
                    });
            all.put(
                    "bound " + name,
                    () -> {
                        Cipher cipher = Cipher.getInstance(name);
                        cipher.getProvider();
                        return roundTrip(cipher);
                    });
        }
    }

    private void addParameters(
            String algorithm, String name, AlgorithmParameterSpec given, KeyPair pair) {
        all.put(
                algorithm + " with " + name + " parameters first",
                () -> {
                    Signature signature = Signature.getInstance(algorithm);
                    signature.setParameter(given);
                    return roundTrip(signature, pair) + describe(signature.getParameters());
                });
        all.put(
                algorithm + " with " + name + " parameters second",
                () -> {
                    Signature signature = Signature.getInstance(algorithm);
                    signature.initSign(pair.getPrivate());
                    signature.setParameter(given);
                    return HEX.formatHex(signature.sign()) + roundTrip(signature, pair);
                });
    }

    /** Unless plain RSA is for the card, not even the provider's name changes. */
    private static String servedBy(Provider provider) {
        return System.getenv("ECCP_PLAIN_RSA") == null ? provider.getName() : "";
    }

    private static Signature bound(String algorithm) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(algorithm);
        signature.getProvider();
        return signature;
    }

    private static String describe(AlgorithmParameters parameters) throws Exception {
        return parameters == null ? "none" : HEX.formatHex(parameters.getEncoded());
    }

    private static Object seeded(String algorithm, NamedParameterSpec curve) throws Exception {
        SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
        random.setSeed(MESSAGE);
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(curve, random);
        KeyPair pair = generator.generateKeyPair();
        return List.of(
                pair.getPublic().getClass(),
                pair.getPrivate().getClass(),
                HEX.formatHex(pair.getPublic().getEncoded()),
                HEX.formatHex(pair.getPrivate().getEncoded()));
    }

    private static String roundTrip(Signature signature, KeyPair pair) throws Exception {
        signature.initSign(pair.getPrivate());
        signature.update(ByteBuffer.wrap(MESSAGE));
        byte[] made = signature.sign();
        signature.initVerify(pair.getPublic());
        signature.update(MESSAGE);
        return HEX.formatHex(made) + signature.verify(made);
    }

    /** The other side is a cipher of its own, so that their defaults must agree. */
    private String roundTrip(Cipher cipher) throws Exception {
        Cipher other = Cipher.getInstance(cipher.getAlgorithm());
        other.init(Cipher.ENCRYPT_MODE, rsa.getPublic());
        cipher.init(Cipher.DECRYPT_MODE, rsa.getPrivate());
        cipher.update(other.doFinal(MESSAGE));
        String decrypted = HEX.formatHex(cipher.doFinal()) + describe(cipher.getParameters());

        cipher.init(Cipher.WRAP_MODE, rsa.getPublic());
        byte[] wrapped = cipher.wrap(new SecretKeySpec(MESSAGE, "AES"));
        cipher.init(Cipher.UNWRAP_MODE, rsa.getPrivate());
        byte[] unwrapped = cipher.unwrap(wrapped, "AES", Cipher.SECRET_KEY).getEncoded();
        return decrypted + HEX.formatHex(unwrapped);
    }
}
