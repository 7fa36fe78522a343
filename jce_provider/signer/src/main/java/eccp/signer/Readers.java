// SPDX-License-Identifier: BSD-2-Clause
package eccp.signer;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Who can certainly read an original, and so may read what is made from it: everyone, one group, or
 * only the signer. Access that fits none of these is rounded down.
 *
 * @param modeMask the permission bits that may be set
 * @param group the group that they need, if {@link #isGroup}
 */
record Readers(int modeMask, int group) {
    private static final int NO_GROUP = -1;
    private static final Readers EVERYONE = new Readers(0777, NO_GROUP);
    private static final Readers SIGNER = new Readers(0700, NO_GROUP);
    private static final int READ = 4;
    private static final int SEARCH = 1;

    /** A folder that is also above {@code destination} guards both alike, and does not count. */
    static Readers of(Path original, Path destination, Acls acls) throws IOException {
        Path real;
        Path realDestination;
        try {
            real = original.toRealPath();
            realDestination = destination.toRealPath();
        } catch (AccessDeniedException aboveTheWorkingFolder) {
            return SIGNER;
        }
        Readers readers = allowed(original, Files.isDirectory(real) ? READ | SEARCH : READ, acls);
        for (Path folder = real.getParent();
                folder != null && !realDestination.startsWith(folder);
                folder = folder.getParent()) {
            readers = readers.alsoAmong(allowed(folder, SEARCH, acls));
        }
        return readers;
    }

    boolean isGroup() {
        return group != NO_GROUP;
    }

    private Readers alsoAmong(Readers others) {
        if (equals(EVERYONE)) {
            return others;
        }
        return others.equals(EVERYONE) || equals(others) ? this : SIGNER;
    }

    /** The access check of acl(5). With an ACL, the mode's group bits are the mask. */
    private static Readers allowed(Path path, int wanted, Acls acls) throws IOException {
        Map<String, Object> status = Files.readAttributes(path, "unix:mode,gid");
        int mode = (int) status.get("mode");
        List<String> denying =
                acls.entries(path).stream().filter(entry -> !grants(entry, wanted)).toList();
        if ((mode >> 6 & mode >> 3 & wanted) != wanted
                || denying.stream().anyMatch(entry -> entry.matches("user:.*|group::.*"))) {
            return SIGNER;
        }
        if ((mode & wanted) != wanted
                || denying.stream().anyMatch(entry -> entry.startsWith("group:"))) {
            return new Readers(0770, (int) status.get("gid"));
        }
        return EVERYONE;
    }

    private static boolean grants(String entry, int wanted) {
        String rights = entry.substring(entry.lastIndexOf(':'));
        int granted = (rights.contains("r") ? READ : 0) | (rights.contains("x") ? SEARCH : 0);
        return (granted & wanted) == wanted;
    }
}
