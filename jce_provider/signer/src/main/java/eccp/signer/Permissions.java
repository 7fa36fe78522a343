// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import eccp.documents.Refusal;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Set;

/**
 * The permissions of a new file or folder. It is never open to more than its readers, not even for
 * a moment: create it with {@link #initial}, and call {@link #complete} before it holds anything.
 */
record Permissions(int mode, Readers readers, Acls acls) {
    private static final int OWNER = 0700;
    private static final int GROUP_AND_OTHERS = 0077;
    private static final int SET_GROUP_ID = 02000;

    /** Only its owner may change a signed document, and not even they if the original says so. */
    static Permissions forCopy(Path original, Path folder, Acls acls) throws IOException {
        int mode = 0444 | (int) Files.getAttribute(original, "unix:mode") & 0200;
        return new Permissions(mode, Readers.of(original, folder, acls), acls);
    }

    static Permissions forFolder(Path original, Path parent, Acls acls) throws IOException {
        return new Permissions(0777, Readers.of(original, parent, acls), acls);
    }

    FileAttribute<?> initial() {
        Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
        for (PosixFilePermission permission : PosixFilePermission.values()) {
            if ((initialMode() & 0400 >> permission.ordinal()) != 0) {
                permissions.add(permission);
            }
        }
        return PosixFilePermissions.asFileAttribute(permissions);
    }

    void complete(Path created) throws IOException, Refusal {
        int actual = (int) Files.getAttribute(created, "unix:mode", NOFOLLOW_LINKS);
        if (readers.modeMask() != 0777 && (actual & GROUP_AND_OTHERS) != 0) {
            throw new Refusal(
                    "the file system of "
                            + created.getParent()
                            + " cannot keep a copy as private as its original; sign to another");
        }
        if (readers.isGroup() && changeGroup(created)) {
            acls.removeInherited(created);
            int opened = mode & readers.modeMask() & ~umask() | actual & SET_GROUP_ID;
            Files.setAttribute(created, "unix:mode", opened, NOFOLLOW_LINKS);
        }
    }

    /** A group has to wait, since a file starts with the signer's group or its folder's. */
    private int initialMode() {
        return mode & (readers.isGroup() ? OWNER : readers.modeMask());
    }

    /** Only root and the group's members can. For anyone else, the file stays their own. */
    private boolean changeGroup(Path created) throws IOException {
        try {
            Files.setAttribute(created, "unix:gid", readers.group(), NOFOLLOW_LINKS);
            return true;
        } catch (FileSystemException notAMember) {
            return false;
        }
    }

    private static int umask() throws IOException {
        String label = "Umask:";
        return Files.readAllLines(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1)
                .stream()
                .filter(line -> line.startsWith(label))
                .mapToInt(line -> Integer.parseInt(line.substring(label.length()).strip(), 8))
                .findFirst()
                .orElse(GROUP_AND_OTHERS);
    }
}
