// SPDX-License-Identifier: BSD-2-Clause
package eccp.documents;

import eu.europa.esig.dss.model.CommonDocument;

import java.io.File;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A file in a ZIP archive. It is read anew for each use, and never past its stated size. */
public final class ZipMember extends CommonDocument {
    private static final long serialVersionUID = 1L;

    // What DSS's validator allows.
    private static final int MAX_MEMBERS = 1000;
    private static final int MAX_GROWTH = 100;
    private static final int ALWAYS_ALLOWED_BYTES = 1_000_000;

    private static final Pattern XADES = Pattern.compile("META-INF/[^/]*signatures[^/]*\\.xml");
    private static final Pattern CADES = Pattern.compile("META-INF/.*signature.*\\.p7s");

    private final File archive;
    public final long size;

    private ZipMember(File archive, ZipEntry entry) {
        this.archive = archive;
        size = entry.getSize();
        setName(entry.getName());
    }

    public static List<ZipMember> list(Path archive) throws IOException, Refusal {
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            if (zip.size() > MAX_MEMBERS) {
                throw new Refusal("the container has more than " + MAX_MEMBERS + " files");
            }
            List<ZipMember> members =
                    zip.stream().map(entry -> new ZipMember(archive.toFile(), entry)).toList();
            double total = members.stream().mapToDouble(member -> Math.abs(member.size)).sum();
            if (total > Math.max(ALWAYS_ALLOWED_BYTES, MAX_GROWTH * Files.size(archive))) {
                throw new Refusal(
                        "the container unpacks to over " + MAX_GROWTH + " times its size");
            }
            if (members.stream().map(ZipMember::getName).distinct().count() != members.size()) {
                throw new Refusal("the container has two files of one name");
            }
            return members;
        } catch (ZipException e) {
            throw new Refusal("damaged container: " + e.getMessage());
        }
    }

    public boolean holdsXades() {
        return XADES.matcher(getName()).matches();
    }

    public boolean holdsCades() {
        return CADES.matcher(getName()).matches();
    }

    @Override
    public InputStream openStream() {
        try {
            ZipFile zip = new ZipFile(archive);
            return new FilterInputStream(zip.getInputStream(zip.getEntry(getName()))) {
                private long left = size;

                @Override
                public int read() throws IOException {
                    byte[] one = new byte[1];
                    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
                }

                @Override
                public int read(byte[] bytes, int offset, int length) throws IOException {
                    int count = in.read(bytes, offset, length);
                    left -= Math.max(count, 0);
                    if (left < 0) {
                        throw new ZipException(getName() + " is larger than the container says");
                    }
                    return count;
                }

                @Override
                public void close() throws IOException {
                    zip.close();
                }
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
