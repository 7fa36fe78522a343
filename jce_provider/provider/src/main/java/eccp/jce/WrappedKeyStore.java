// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.KeyStoreSpi;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Wrapped keys and certificates in a {@link PemFile}. It takes no other key, so one that is in here
 * is never in the clear. Passwords are ignored: servers pass one whether or not it is needed.
 */
final class WrappedKeyStore extends KeyStoreSpi {
    /** How much of a file of unknown type is searched. */
    private static final int PROBE_BYTES = 1 << 20;

    /** In the file's order. As in the JDK's stores, aliases match in any letter case. */
    private Map<String, PemFile.Entry> entries = new LinkedHashMap<>();

    private String remarks = "";
    private final long created = System.currentTimeMillis();

    @Override
    public boolean engineProbe(InputStream stream) throws IOException {
        return PemFile.isOurs(stream.readNBytes(PROBE_BYTES));
    }

    @Override
    public synchronized void engineLoad(InputStream stream, char[] unused) throws IOException {
        PemFile file = PemFile.parse(stream == null ? new byte[0] : stream.readAllBytes());
        Map<String, PemFile.Entry> loaded = new LinkedHashMap<>();
        for (PemFile.Entry entry : file.entries()) {
            if (loaded.put(fold(entry.alias()), entry) != null) {
                throw new IOException("two entries have the alias " + entry.alias());
            }
        }
        entries = loaded;
        remarks = file.remarks();
    }

    @Override
    public synchronized void engineStore(OutputStream stream, char[] unused) throws IOException {
        stream.write(new PemFile(remarks, all()).encode());
        stream.flush();
    }

    @Override
    public Enumeration<String> engineAliases() {
        return Collections.enumeration(all().stream().map(PemFile.Entry::alias).toList());
    }

    @Override
    public synchronized int engineSize() {
        return entries.size();
    }

    @Override
    public boolean engineContainsAlias(String alias) {
        return find(alias).isPresent();
    }

    @Override
    public boolean engineIsKeyEntry(String alias) {
        return engineGetKey(alias, null) != null;
    }

    @Override
    public boolean engineIsCertificateEntry(String alias) {
        return find(alias).filter(entry -> entry.key() == null).isPresent();
    }

    @Override
    public Key engineGetKey(String alias, char[] unused) {
        return find(alias).map(PemFile.Entry::key).orElse(null);
    }

    @Override
    public Certificate[] engineGetCertificateChain(String alias) {
        return find(alias)
                .filter(entry -> entry.key() != null && !entry.chain().isEmpty())
                .map(WrappedKeyStore::chainOf)
                .orElse(null);
    }

    @Override
    public Certificate engineGetCertificate(String alias) {
        return find(alias).flatMap(WrappedKeyStore::certificateOf).orElse(null);
    }

    @Override
    public String engineGetCertificateAlias(Certificate certificate) {
        return all().stream()
                .filter(entry -> certificate != null && entry.chain().indexOf(certificate) == 0)
                .map(PemFile.Entry::alias)
                .findFirst()
                .orElse(null);
    }

    /** The file has no dates, so the start of the certificate's validity stands in. */
    @Override
    public Date engineGetCreationDate(String alias) {
        return find(alias)
                .map(WrappedKeyStore::certificateOf)
                .map(own -> own.map(X509Certificate::getNotBefore).orElse(new Date(created)))
                .orElse(null);
    }

    /** The inherited method demands a password, as does that of {@link #engineSetEntry}. */
    @Override
    public KeyStore.Entry engineGetEntry(String alias, KeyStore.ProtectionParameter unused)
            throws KeyStoreException {
        PemFile.Entry entry = find(alias).orElse(null);
        if (entry == null) {
            return null;
        } else if (entry.chain().isEmpty()) {
            throw new KeyStoreException("the key " + alias + " has no certificate");
        }
        return entry.key() == null
                ? new KeyStore.TrustedCertificateEntry(entry.chain().get(0))
                : new KeyStore.PrivateKeyEntry(entry.key(), chainOf(entry));
    }

    @Override
    public void engineSetEntry(
            String alias, KeyStore.Entry entry, KeyStore.ProtectionParameter unused)
            throws KeyStoreException {
        if (entry instanceof KeyStore.PrivateKeyEntry own) {
            engineSetKeyEntry(alias, own.getPrivateKey(), null, own.getCertificateChain());
        } else if (entry instanceof KeyStore.TrustedCertificateEntry trusted) {
            engineSetCertificateEntry(alias, trusted.getTrustedCertificate());
        } else {
            throw notWrapped();
        }
    }

    @Override
    public void engineSetKeyEntry(String alias, Key key, char[] unused, Certificate[] chain)
            throws KeyStoreException {
        if (!(key instanceof WrappedKey wrapped)) {
            throw notWrapped();
        }
        put(alias, wrapped, chain);
    }

    @Override
    public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain)
            throws KeyStoreException {
        throw notWrapped();
    }

    @Override
    public synchronized void engineSetCertificateEntry(String alias, Certificate certificate)
            throws KeyStoreException {
        if (engineIsKeyEntry(alias)) {
            throw new KeyStoreException(alias + " is a key, which a certificate may not replace");
        }
        put(alias, null, certificate);
    }

    /** Comments and foreign blocks, such as DH parameters, outlive the entry that they were in. */
    @Override
    public synchronized void engineDeleteEntry(String alias) {
        remarks += remarksOf(alias);
        entries.remove(fold(alias));
    }

    private synchronized void put(String alias, WrappedKey key, Certificate... certificates)
            throws KeyStoreException {
        if (!PemFile.isAlias(alias)) {
            throw new KeyStoreException(
                    "an alias cannot be empty, have a control character, or start or end with a"
                            + " space");
        }
        List<X509Certificate> chain = new ArrayList<>();
        for (Certificate certificate : certificates) {
            if (!(certificate instanceof X509Certificate x509)) {
                throw new KeyStoreException("a certificate is not X.509");
            }
            chain.add(x509);
        }
        try {
            PemFile.Entry entry = PemFile.Entry.of(alias, key, chain, remarksOf(alias));
            if (!entry.chainFitsKey()) {
                throw new KeyStoreException("the first certificate belongs to another key");
            }
            entries.put(fold(alias), entry);
        } catch (CertificateEncodingException e) {
            throw new KeyStoreException(e);
        }
    }

    private synchronized Optional<PemFile.Entry> find(String alias) {
        return Optional.ofNullable(entries.get(fold(alias)));
    }

    private synchronized List<PemFile.Entry> all() {
        return List.copyOf(entries.values());
    }

    private String remarksOf(String alias) {
        return find(alias).map(PemFile.Entry::remarks).orElse("");
    }

    private static Optional<X509Certificate> certificateOf(PemFile.Entry entry) {
        return entry.chain().stream().findFirst();
    }

    private static Certificate[] chainOf(PemFile.Entry entry) {
        return entry.chain().toArray(Certificate[]::new);
    }

    private static String fold(String alias) {
        return alias.toLowerCase(Locale.ROOT);
    }

    private static KeyStoreException notWrapped() {
        return new KeyStoreException(
                "an ECCP key store holds only wrapped keys: make one with the algorithm WrappedEC,"
                        + " WrappedEd25519 or WrappedRSA (keytool's -keyalg), or wrap an existing"
                        + " key with `eccp wrap`");
    }
}
