"""Nobody can read a result who cannot read its original. The kernel is asked, as each user."""

import os
import stat
import tempfile
from pathlib import Path

import pytest

from tests.java import jdk
from tests.java.signer.signing import signer
from tests.openssl.processes import AS_ROOT

OFFICE, ARCHIVE, FOREIGN, SIGNERS = 61001, 61002, 61003, 61004  # the signer is not in FOREIGN
ME, GUEST = os.getuid(), 62000
VAULT = "../../vault"
USERS = {
    "guest": (GUEST, GUEST),
    "office guest": (GUEST, OFFICE),
    "office": (62001, OFFICE),
    "archive": (62002, ARCHIVE),
    "foreign": (62003, FOREIGN),
    "colleague": (62004, SIGNERS),
    "stranger": (62005, 62005),
}
EVERYONE, IN_OFFICE, NOBODY = set(USERS), {"office", "office guest"}, set()

# A file, how it and its folder are set up, and who can then read the copy.
CASES = {
    "public": ("true", EVERYONE),
    "private": ("chmod 600 file", NOBODY),
    "private folder": ("chmod 700 .", NOBODY),
    "group": (f"chgrp {OFFICE} file; chmod 640 file", IN_OFFICE),
    "group's folder": (f"chgrp {OFFICE} .; chmod 750 .", IN_OFFICE),
    "two groups": (f"chgrp {OFFICE} .; chgrp {ARCHIVE} file; chmod o= . file", NOBODY),
    "not a member": (f"chgrp {FOREIGN} file; chmod 640 file", NOBODY),
    "all but the group": (f"chgrp {OFFICE} file; chmod 604 file", NOBODY),
    "mask": (f"chgrp {OFFICE} file; chmod 600 file; setfacl -m u:{GUEST}:r file", NOBODY),
    "denied user": (f"setfacl -m u:{GUEST}:- file", NOBODY),
    "denied group": (f"chgrp {OFFICE} file; setfacl -m g:{ARCHIVE}:- file", IN_OFFICE),
    "denied folder": (f"setfacl -m u:{GUEST}:- .", NOBODY),
    "granted more": (f"setfacl -m u:{GUEST}:rw file; setfacl -dm o::- .", EVERYONE),
    "link": (f"install -dm 700 -o {ME} {VAULT}; mv file {VAULT}; ln -s {VAULT}/file", NOBODY),
}
OUTPUTS = {
    "new": "true",
    "existing": f"mkdir -p out/public out/'private folder' out/group; chown -R {ME} out",
    "setgid": f"mkdir out; chown {ME}:{ARCHIVE} out; chmod 2775 out",
    "default ACL": f"mkdir out; chown {ME} out; setfacl -dm g:{ARCHIVE}:rwx out",
}


@pytest.fixture
def shared():
    """A folder that other users can enter, unlike tmp_path."""
    with tempfile.TemporaryDirectory(prefix="eccp-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def prepare(folder, commands):
    jdk.run(*AS_ROOT, "sh", "-ec", f"umask 22; {commands}", cwd=folder)


def document(folder):
    folder.mkdir(parents=True)
    (folder / "file").write_text("confidential")
    jdk.run("chmod", "-R", "u=rwX,go=rX", folder)
    folder.parent.chmod(0o755)
    return folder


def sign_unprivileged(identity, source, out, env, umask=0o022):
    user = (f"--reuid={ME}", f"--regid={SIGNERS}", f"--groups={OFFICE},{ARCHIVE}")
    command = (*AS_ROOT, "setpriv", *user, "--bounding-set=-chown,-fowner,-fsetid")
    masked = ("sh", "-c", f'umask {umask:o}; exec "$@"', "sh")
    variables = (f"{name}={env[name]}" for name in ("ECCP_DEVICE", "ECCP_FALLBACK"))
    jdk.run(*command, "env", *variables, *masked, *signer(identity, source, out))


def readers(*paths):
    found = {path: set() for path in paths}
    script = 'for path; do if test -r "$path"; then echo "$path"; fi; done'
    for name, (user, group) in USERS.items():
        become = ("setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups")
        for line in jdk.run(*AS_ROOT, *become, "sh", "-c", script, "-", *paths).stdout.splitlines():
            found[Path(line)].add(name)
    return list(found.values())


@pytest.mark.parametrize("output", OUTPUTS)
def test_copies_and_folders_are_as_private_as_their_originals(clerk, software, shared, output):
    inbox, out = shared / "inbox", shared / "out"
    for name, (commands, _) in CASES.items():
        prepare(document(inbox / name), commands)
    prepare(shared, OUTPUTS[output])
    made = [name for name in CASES if not (out / name).exists()]
    sign_unprivileged(clerk, inbox, out, software)

    originals = readers(*(inbox / name / "file" for name in CASES))
    copies = readers(*(out / name / "file.p7s" for name in CASES))
    for name, original, copy in zip(CASES, originals, copies, strict=True):
        assert copy <= original, name
        assert copy == CASES[name][1], name
        assert (out / name / "file.p7s").read_bytes()
    originals, copies = (readers(*(top / name for name in made)) for top in (inbox, out))
    for name, original, copy in zip(made, originals, copies, strict=True):
        assert copy <= original, name


@pytest.mark.parametrize("source", ["home/inbox", "home/inbox/file"])
def test_a_private_folder_above_the_input_counts(clerk, software, shared, source):
    document(shared / "home/inbox").parent.chmod(0o700)
    sign_unprivileged(clerk, shared / source, shared / "new/out", software)
    made = (shared / "new", shared / "new/out", shared / "new/out/file.p7s")
    assert [stat.S_IMODE(path.stat().st_mode) for path in made] == [0o700, 0o700, 0o600]


@pytest.mark.parametrize("umask", [0o022, 0o077])
def test_within_one_private_folder_the_umask_decides(clerk, software, shared, umask):
    inbox = document(shared / "home/inbox")
    prepare(inbox, f"cp file group; chown {ME}:{OFFICE} group; chmod 640 group")
    inbox.parent.chmod(0o700)
    out = shared / "home/out"
    sign_unprivileged(clerk, inbox, out, software, umask)
    modes = [stat.S_IMODE((out / name).stat().st_mode) for name in (".", "file.p7s", "group.p7s")]
    assert modes == [mode & ~umask for mode in (0o777, 0o644, 0o640)]
