"""Where the socket is. Daemon and clients must agree, though only some of them may have XDG_RUNTIME_DIR."""

import os

SYSTEM_FOLDER = "/run/openskilld"


def chosen_socket() -> str | None:
    chosen = os.environ.get("OPENSKILLD_SOCKET")
    return os.path.abspath(chosen) if chosen else None


def signpost() -> str:
    """A link to the running daemon's socket, at a place that depends on the home folder alone."""
    return os.path.expanduser("~/.local/state/openskilld/socket")


def default_socket() -> str:
    """Where a daemon that was started by hand listens."""
    for folder in _runtime_folders():
        if os.path.isdir(folder) and os.stat(folder).st_uid == os.geteuid():
            return f"{folder}/openskilld.sock"
    home = os.stat(os.path.expanduser("~"))
    return f"/tmp/openskilld-{os.geteuid()}-{home.st_ino}/openskilld.sock"


def known_sockets() -> list[str]:
    """Every place where this user's daemon may listen, likeliest first."""
    if chosen := chosen_socket():
        return [chosen]
    import pwd

    sockets = [os.readlink(signpost())] if os.path.islink(signpost()) else []
    sockets += [f"{folder}/openskilld.sock" for folder in _runtime_folders()]
    try:  # noqa: SIM105
        sockets.append(f"{SYSTEM_FOLDER}/{pwd.getpwuid(os.geteuid()).pw_name}.sock")
    except KeyError:
        pass  # containers often run as a user with no name
    return list(dict.fromkeys(sockets))


def _runtime_folders() -> list[str]:
    return [folder for folder in (os.environ.get("XDG_RUNTIME_DIR"), f"/run/user/{os.geteuid()}") if folder]
