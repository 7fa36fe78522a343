// SPDX-License-Identifier: BSD-2-Clause
package eccp.jce;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** Loads the native half: the copy in the jar, or else one on {@code java.library.path}. */
final class NativeLibrary {
    private static final String NAME = "eccp-jni";
    private static final String BRIDGE = "lib" + NAME + ".so";
    private static final List<String> CARRIED = List.of("libeccp.so.1", BRIDGE);

    /** Why it is not loaded; empty if it is. */
    static final Optional<String> LOAD_ERROR = load();

    private NativeLibrary() {}

    /** Decodes what a {@link LibEccp} call gave as text. */
    static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    private static Optional<String> load() {
        try {
            loadCarried();
        } catch (IOException | LinkageError | RuntimeException carried) {
            try {
                System.loadLibrary(NAME);
            } catch (LinkageError | RuntimeException installed) {
                return Optional.of(
                        "the native library did not load: " + carried + "; " + installed);
            }
        }
        return Optional.empty();
    }

    private static void loadCarried() throws IOException {
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        Path folder = createPrivateFolder();
        try {
            for (String name : CARRIED) {
                try (InputStream in =
                        NativeLibrary.class.getResourceAsStream(platform + "/" + name)) {
                    if (in == null) {
                        throw new FileNotFoundException(
                                "the jar has no " + name + " for " + platform);
                    }
                    Files.copy(in, folder.resolve(name));
                }
            }
            // The bridge finds libeccp beside itself, unless the process has one already.
            System.load(folder.resolve(BRIDGE).toString());
        } finally {
            for (String name : CARRIED) {
                Files.deleteIfExists(folder.resolve(name));
            }
            Files.delete(folder);
        }
    }

    /**
     * Files.createTempDirectory() will not do: its class initialiser asks for a SecureRandom, which
     * loads the providers, so we may be running inside it.
     */
    private static Path createPrivateFolder() throws IOException {
        try (InputStream random = new FileInputStream("/dev/urandom")) {
            String name = "eccp-" + HexFormat.of().formatHex(random.readNBytes(12));
            return Files.createDirectory(
                    Path.of(System.getProperty("java.io.tmpdir"), name).toAbsolutePath(),
                    PosixFilePermissions.asFileAttribute(
                            PosixFilePermissions.fromString("rwx------")));
        }
    }
}
