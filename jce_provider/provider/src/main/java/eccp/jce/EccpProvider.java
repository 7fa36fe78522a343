// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import eccp.jce.Ecdsa.Format;
import eccp.jce.WrappedKeyPairGenerator.Ec;
import eccp.jce.WrappedKeyPairGenerator.OnCurve25519;
import eccp.jce.WrappedKeyPairGenerator.Rsa;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Runs ECDSA, Ed25519, key generation, ECDH, X25519 and RSA on eccp cards, with plain keys or with
 * a {@link WrappedKey}. If its native library does not load, it offers no services, and {@link
 * #health()} says why.
 */
public final class EccpProvider extends Provider {
    /** The name by which the JCA knows this provider, and the type of its KeyStore. */
    public static final String NAME = "ECCP";

    private static final long serialVersionUID = 1L;

    private static final String X962 = "1.2.840.10045.";
    private static final String NIST_SIGNATURES = "2.16.840.1.101.3.4.3.";
    private static final String BSI_PLAIN = "0.4.0.127.0.7.1.1.4.1.";
    private static final String PKCS1 = "1.2.840.113549.1.1.";
    private static final List<String> EC_ALIASES = with("EllipticCurve", oid(X962 + "2.1"));

    private static final String PARAMETERS = "AlgorithmParameters";
    private static final String CURVE_LIST = "SupportedCurves";

    /** What callers look for in the provider of an RSA signature or cipher. */
    private static final Set<String> RSA_COMPANION_TYPES =
            Set.of("KeyFactory", "KeyPairGenerator", PARAMETERS);

    private static final Set<String> RSA_COMPANIONS = Set.of("RSA", "RSASSA-PSS", "OAEP");

    private transient volatile boolean hasCurveList;

    /** Makes the provider, without installing it. */
    public EccpProvider() {
        super(NAME, readVersion(), "ECDSA, Ed25519, ECDH, X25519 and RSA on eccp cards");
        if (NativeLibrary.LOAD_ERROR.isPresent()) {
            return;
        }
        offerEcdsa(Prehashed.NAME, Prehashed::new, List.of(), List.of());
        offerEcdsa("SHA1", "SHA-1", X962 + "4.1", BSI_PLAIN + "1");
        offerEcdsa("SHA224", "SHA-224", X962 + "4.3.1", BSI_PLAIN + "2");
        offerEcdsa("SHA256", "SHA-256", X962 + "4.3.2", BSI_PLAIN + "3");
        offerEcdsa("SHA384", "SHA-384", X962 + "4.3.3", BSI_PLAIN + "4");
        offerEcdsa("SHA512", "SHA-512", X962 + "4.3.4", BSI_PLAIN + "5");
        offerEcdsa("SHA3-224", "SHA3-224", NIST_SIGNATURES + "9", BSI_PLAIN + "8");
        offerEcdsa("SHA3-256", "SHA3-256", NIST_SIGNATURES + "10", BSI_PLAIN + "9");
        offerEcdsa("SHA3-384", "SHA3-384", NIST_SIGNATURES + "11", BSI_PLAIN + "10");
        offerEcdsa("SHA3-512", "SHA3-512", NIST_SIGNATURES + "12", BSI_PLAIN + "11");
        offerEc(EC_ALIASES);
        offerX25519("XDH", List.of());
        offerX25519("X25519", oid("1.3.101.110"));
        offerEd25519("EdDSA", List.of());
        offerEd25519("Ed25519", oid("1.3.101.112"));
        offerRsa();
        offerWrappedKeys();
    }

    /** Makes this the JVM's first provider, unless it is installed already. */
    public static void install() {
        Security.insertProviderAt(new EccpProvider(), 1);
    }

    /** Asks each card, and reports where this process's operations run. */
    public static Health health() {
        return new Health();
    }

    @Override
    public Service getService(String type, String algorithm) {
        Service service = super.getService(type, algorithm);
        if (service == null) {
            return type.equals("Signature")
                    ? pssWithHash(algorithm)
                    : rsaCompanion(type, algorithm);
        }
        if (type.equals(PARAMETERS) && !hasCurveList) {
            copyCurveList();
            return super.getService(type, algorithm);
        }
        boolean isAlias = !algorithm.equals(service.getAlgorithm());
        return isAlias && type.equals("KeyPairGenerator") ? aliased(service, algorithm) : service;
    }

    @Override
    public String getProperty(String key) {
        if (key.startsWith(PARAMETERS + ".EC")) {
            getService(PARAMETERS, "EC");
        }
        return super.getProperty(key);
    }

    /**
     * Programs read the JVM's curves from the first provider of EC parameters. The constructor
     * cannot copy them, because it may run while the other providers are still being loaded.
     */
    private void copyCurveList() {
        NextProviders next = new NextProviders(this, PARAMETERS, "EC");
        next.first()
                .map(service -> service.getAttribute(CURVE_LIST))
                .ifPresent(curves -> passOn(next, EC_ALIASES, Map.of(CURVE_LIST, curves)));
        hasCurveList = true;
    }

    /** The next provider's own service, so that its objects still name that provider. */
    private Service rsaCompanion(String type, String algorithm) {
        return RSA_COMPANION_TYPES.contains(type) && RSA_COMPANIONS.contains(algorithm)
                ? new NextProviders(this, type, algorithm).services().findFirst().orElse(null)
                : null;
    }

    /** Only beside a provider that has the name, since programs try it to see whether one does. */
    private Service pssWithHash(String algorithm) {
        NextProviders next = new NextProviders(this, "Signature", algorithm);
        boolean isOffered =
                RsaSignature.PSS_WITH_HASH.matcher(algorithm).matches()
                        && NativeLibrary.LOAD_ERROR.isEmpty()
                        && next.services().findAny().isPresent();
        return isOffered ? rsaSignature(next, List.of()) : null;
    }

    private Service aliased(Service real, String alias) {
        return new Service(
                this, real.getType(), real.getAlgorithm(), real.getClassName(), null, null) {
            @Override
            public Object newInstance(Object unused) throws NoSuchAlgorithmException {
                return ((Generator) real.newInstance(null)).requestedAs(alias);
            }
        };
    }

    private interface Hash {
        MessageDigest create() throws NoSuchAlgorithmException;
    }

    private interface Factory<T> {
        T create(NextProviders next) throws NoSuchAlgorithmException;
    }

    /** Throws if the card cannot use the key. */
    private interface KeyCheck {
        void accept(Key key) throws InvalidKeyException;
    }

    private void offerEcdsa(String prefix, String hash, String derOid, String plainOid) {
        offerEcdsa(prefix, () -> MessageDigest.getInstance(hash), oid(derOid), oid(plainOid));
    }

    private void offerEcdsa(String prefix, Hash hash, List<String> derOid, List<String> plainOid) {
        offerEcdsa(prefix, hash, Format.DER, derOid);
        offerEcdsa(prefix, hash, Format.P1363, List.of());
        offerEcdsa(prefix, hash, Format.PLAIN, plainOid);
    }

    private void offerEcdsa(String prefix, Hash hash, Format format, List<String> aliases) {
        offer(
                new NextProviders(this, "Signature", format.algorithm(prefix)),
                aliases,
                SignatureRouter.class,
                next -> new SignatureRouter(new Ecdsa(hash.create(), format, next), next),
                counting(EccpProvider::checkEcdsaKey));
    }

    private void offerEc(List<String> aliases) {
        offerGenerator("EC", aliases, EcKeyPairGenerator.class, EcKeyPairGenerator::new);
        offer(
                new NextProviders(this, "KeyAgreement", "ECDH"),
                List.of(),
                EcdhAgreement.class,
                EcdhAgreement::new,
                counting(PrivateOperand::of));
        passOn("KeyFactory", "EC", aliases);
        passOn(PARAMETERS, "EC", aliases);
    }

    private void offerX25519(String name, List<String> aliases) {
        offerKeys(Curve25519.X25519, name, aliases);
        offer(
                new NextProviders(this, "KeyAgreement", name),
                aliases,
                X25519Agreement.class,
                X25519Agreement::new,
                counting(X25519::privateKey));
    }

    private void offerEd25519(String name, List<String> aliases) {
        offerKeys(Curve25519.ED25519, name, aliases);
        offer(
                new NextProviders(this, "Signature", name),
                aliases,
                SignatureRouter.class,
                next -> new SignatureRouter(new Ed25519Signature(next), next),
                counting(Ed25519::check));
    }

    private void offerKeys(Curve25519 curve, String name, List<String> aliases) {
        offerGenerator(
                name,
                aliases,
                Curve25519KeyPairGenerator.class,
                next -> new Curve25519KeyPairGenerator(curve, next));
        passOn("KeyFactory", name, aliases);
    }

    private void offerRsa() {
        RsaKeys.readProperty();
        offerRsaSignature(RsaSignature.PREHASHED, List.of());
        offerRsaSignature("SHA1withRSA", with("1.3.14.3.2.29", oid(PKCS1 + "5")));
        offerRsaSignature("SHA224withRSA", oid(PKCS1 + "14"));
        offerRsaSignature("SHA256withRSA", oid(PKCS1 + "11"));
        offerRsaSignature("SHA384withRSA", oid(PKCS1 + "12"));
        offerRsaSignature("SHA512withRSA", oid(PKCS1 + "13"));
        offerRsaSignature("SHA512/224withRSA", oid(PKCS1 + "15"));
        offerRsaSignature("SHA512/256withRSA", oid(PKCS1 + "16"));
        offerRsaSignature("SHA3-224withRSA", oid(NIST_SIGNATURES + "13"));
        offerRsaSignature("SHA3-256withRSA", oid(NIST_SIGNATURES + "14"));
        offerRsaSignature("SHA3-384withRSA", oid(NIST_SIGNATURES + "15"));
        offerRsaSignature("SHA3-512withRSA", oid(NIST_SIGNATURES + "16"));
        offerRsaSignature(RsaSignature.PSS, with("PSS", oid(PKCS1 + "10")));
        offerRsaCipher("RSA/ECB", RsaCipher.OAEP_PADDINGS, RsaKeys::areForCard);
        // Only to say why a wrapped key is refused. JSSE's RSA key exchange must stay with SunJCE.
        offerRsaCipher("RSA", RsaCipher.OTHER_PADDINGS, WrappedKey.Rsa.class::isInstance);
    }

    private void offerRsaSignature(String name, List<String> aliases) {
        putService(rsaSignature(new NextProviders(this, "Signature", name), aliases));
    }

    private Service rsaSignature(NextProviders others, List<String> aliases) {
        return service(
                others,
                aliases,
                Map.of(),
                SignatureRouter.class,
                next -> new SignatureRouter(new RsaSignature(next), next),
                RsaKeys::areForCard);
    }

    private void offerRsaCipher(String name, String paddings, Predicate<Key> takes) {
        NextProviders next = new NextProviders(this, "Cipher", name);
        var attributes = Map.of("SupportedModes", "ECB", "SupportedPaddings", paddings);
        putService(service(next, List.of(), attributes, RsaCipher.class, RsaCipher::new, takes));
    }

    /** No other provider has these, so they pass nothing on. */
    private void offerWrappedKeys() {
        offerOwn("KeyPairGenerator", Ec.NAME, Ec.class, Ec::new);
        for (Curve25519 curve : Curve25519.values()) {
            String name = OnCurve25519.nameOf(curve);
            offerOwn("KeyPairGenerator", name, OnCurve25519.class, () -> new OnCurve25519(curve));
        }
        offerOwn("KeyPairGenerator", Rsa.NAME, Rsa.class, Rsa::new);
        offerOwn("KeyStore", NAME, WrappedKeyStore.class, WrappedKeyStore::new);
    }

    private <T> void offerOwn(String type, String name, Class<T> spi, Supplier<T> factory) {
        NextProviders none = new NextProviders(this, type, name);
        offer(none, List.of(), spi, next -> factory.get(), key -> true);
    }

    private <T> void offerGenerator(
            String name, List<String> aliases, Class<T> spi, Factory<T> factory) {
        NextProviders next = new NextProviders(this, "KeyPairGenerator", name);
        offer(next, aliases, spi, factory, key -> true);
    }

    /** Callers, the JDK among them, look for these in the provider of a signature or generator. */
    private void passOn(String type, String name, List<String> aliases) {
        passOn(new NextProviders(this, type, name), aliases, Map.of());
    }

    private void passOn(NextProviders next, List<String> aliases, Map<String, String> attributes) {
        String className = Object.class.getName();
        putService(
                new Service(this, next.type(), next.algorithm(), className, aliases, attributes) {
                    @Override
                    public Object newInstance(Object unused) throws NoSuchAlgorithmException {
                        return next.newInstance();
                    }
                });
    }

    private <T> void offer(
            NextProviders next,
            List<String> aliases,
            Class<T> spi,
            Factory<T> factory,
            Predicate<Key> takes) {
        putService(service(next, aliases, Map.of(), spi, factory, takes));
    }

    private <T> Service service(
            NextProviders next,
            List<String> aliases,
            Map<String, String> attributes,
            Class<T> spi,
            Factory<T> factory,
            Predicate<Key> takes) {
        String className = spi.getName();
        return new Service(this, next.type(), next.algorithm(), className, aliases, attributes) {
            @Override
            public Object newInstance(Object unused) throws NoSuchAlgorithmException {
                return factory.create(next);
            }

            /** On false, the JCA chooses among the others as if we were not there. */
            @Override
            public boolean supportsParameter(Object parameter) {
                return parameter instanceof Key key && takes.test(key);
            }
        };
    }

    private static void checkEcdsaKey(Key key) throws InvalidKeyException {
        if (key instanceof PrivateKey) {
            PrivateOperand.of(key);
        } else {
            PublicOperand.of(key);
        }
    }

    /** Counts each key that fails the check as declined. */
    private static Predicate<Key> counting(KeyCheck check) {
        return key -> {
            try {
                check.accept(key);
                return true;
            } catch (InvalidKeyException declined) {
                Health.DECLINED.increment();
                return false;
            }
        };
    }

    private static List<String> oid(String oid) {
        return List.of(oid, "OID." + oid);
    }

    private static List<String> with(String alias, List<String> others) {
        List<String> aliases = new ArrayList<>(others);
        aliases.add(alias);
        return aliases;
    }

    private static String readVersion() {
        try (InputStream in = EccpProvider.class.getResourceAsStream("build.properties")) {
            Properties build = new Properties();
            build.load(in);
            return build.getProperty("version");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
