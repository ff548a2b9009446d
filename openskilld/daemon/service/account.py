"""Under sudo, everything but the unit files and systemctl is done as the user who ran sudo."""

import contextlib
import os
import pwd
from collections.abc import Iterator


def leave_root() -> bool:
    """Becomes the user behind sudo, if there is one. Programs that we start cannot get root back."""
    if os.geteuid() != 0 or not (uid := int(os.environ.get("SUDO_UID") or 0)):
        return False
    account = pwd.getpwuid(uid)
    os.initgroups(account.pw_name, account.pw_gid)
    os.setresgid(account.pw_gid, account.pw_gid, 0)
    os.setresuid(uid, uid, 0)
    os.environ.update(HOME=account.pw_dir, USER=account.pw_name, LOGNAME=account.pw_name, SHELL=account.pw_shell)
    return True


@contextlib.contextmanager
def as_invoked() -> Iterator[None]:
    """Takes back, for a moment, whatever `leave_root` gave up."""
    users, groups = os.getresuid(), os.getresgid()
    os.setresuid(users[2], users[2], -1)
    os.setresgid(groups[2], groups[2], -1)
    try:
        yield
    finally:
        os.setresgid(*groups)
        os.setresuid(*users)
