// SPDX-License-Identifier: BSD-2-Clause
package eccp.tests;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.AlgorithmParameters;
import java.util.Base64;
import java.util.HexFormat;

import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * Decrypts a PEM file with a passphrase, by the JDK alone, and prints its PKCS#8 in hexadecimal.
 */
final class ReadEncryptedKey {
    private ReadEncryptedKey() {}

    public static void main(String[] arguments) throws Exception {
        String base64 = Files.readString(Path.of(arguments[0])).replaceAll("-----.*-----", "");
        var encrypted = new EncryptedPrivateKeyInfo(Base64.getMimeDecoder().decode(base64));
        AlgorithmParameters scheme = encrypted.getAlgParameters();
        SecretKey key =
                SecretKeyFactory.getInstance(scheme.toString())
                        .generateSecret(new PBEKeySpec(arguments[1].toCharArray()));
        Cipher cipher = Cipher.getInstance(scheme.toString());
        cipher.init(Cipher.DECRYPT_MODE, key, scheme);
        System.out.println(HexFormat.of().formatHex(encrypted.getKeySpec(cipher).getEncoded()));
    }
}
