"""Where the socket is. Daemon and clients must agree, though only some of them may have XDG_RUNTIME_DIR."""

import os


def chosen_socket() -> str | None:
    chosen = os.environ.get("OPENSKILLD_SOCKET")
    return os.path.abspath(chosen) if chosen else None


def signpost() -> str:
    """A link to the running daemon's socket, at a place that depends on the home folder alone."""
    return os.path.expanduser("~/.local/state/openskilld/socket")


def system_socket(user_name: str) -> str:
    return f"/run/openskilld/{user_name}.sock"


def default_socket() -> str:
    """Where a daemon that was started by hand listens."""
    for folder in _runtime_folders():
        if os.path.isdir(folder) and os.stat(folder).st_uid == os.geteuid():
            return f"{folder}/openskilld.sock"
    return _last_resort()


def known_sockets() -> list[str]:
    """Every place where this user's daemon may listen, likeliest first."""
    if chosen := chosen_socket():
        return [chosen]
    import pwd

    sockets = [os.readlink(signpost())] if os.path.islink(signpost()) else []
    sockets += [f"{folder}/openskilld.sock" for folder in _runtime_folders()]
    try:  # noqa: SIM105
        sockets.append(system_socket(pwd.getpwuid(os.geteuid()).pw_name))
    except KeyError:
        pass  # containers often run as a user with no name
    return list(dict.fromkeys([*sockets, _last_resort()]))


def _runtime_folders() -> list[str]:
    folders = (os.environ.get("XDG_RUNTIME_DIR", ""), f"/run/user/{os.geteuid()}")
    return [os.path.normpath(folder) for folder in folders if os.path.isabs(folder)]


def _last_resort() -> str:
    """Not below TMPDIR, which differs from one process to the next."""
    home = os.path.expanduser("~")
    return f"/tmp/openskilld-{os.geteuid()}-{os.stat(home).st_ino if os.path.isdir(home) else 0}/openskilld.sock"
