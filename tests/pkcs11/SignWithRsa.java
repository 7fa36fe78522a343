// SPDX-License-Identifier: BSD-2-Clause
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;

/** Writes the certificate of the token's key, and a PSS signature by it. */
final class SignWithRsa {
    public static void main(String[] arguments) throws Exception {
        Provider token = Security.getProvider("SunPKCS11").configure("eccp.cfg");
        KeyStore store = KeyStore.getInstance("PKCS11", token);
        store.load(null, arguments[0].toCharArray());
        Files.write(Path.of("certificate"), store.getCertificate("signer").getEncoded());

        Signature pss = Signature.getInstance("RSASSA-PSS", token);
        pss.setParameter(new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
        pss.initSign((PrivateKey) store.getKey("signer", null));
        pss.update(Files.readAllBytes(Path.of("message")));
        Files.write(Path.of("signature"), pss.sign());
    }
}
