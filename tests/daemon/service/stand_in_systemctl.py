"""
Stands in for systemctl where no systemd is running: `STATE-FOLDER UNIT-FOLDER ARGUMENT...`.
It starts what the unit files say through systemd-socket-activate, in an environment as bare as a service's.
"""

import os
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

state, units = map(Path, sys.argv[1:3])
verb, *names = [word for word in sys.argv[3:] if not word.startswith("-")]
with (state / "calls").open("a") as calls:
    print(*sys.argv[3:], file=calls)


def settings(suffix, key):
    lines = next(units.glob(f"*.{suffix}")).read_text().splitlines()
    return [line.partition("=")[2].replace("%%", "%") for line in lines if line.startswith(f"{key}=")]


if verb == "enable":
    (path,), (command,) = settings("socket", "ListenStream"), settings("service", "ExecStart")
    variables = [f"--setenv={shlex.split(each)[0]}" for each in settings("service", "Environment")]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices, (state / "log").open("a") as log:
        notices.bind(f"\0{path}")
        notices.settimeout(60)
        variables.append(f"--setenv=NOTIFY_SOCKET=@{path}")
        activator = ["systemd-socket-activate", "--listen", path, *variables, *shlex.split(command)]
        daemon = subprocess.Popen(activator, env={"PATH": "/usr/bin:/bin"}, cwd="/", stdout=log, stderr=log)
        (state / "pid").write_text(str(daemon.pid))
        with socket.socket(socket.AF_UNIX) as first:
            while first.connect_ex(path) and daemon.poll() is None:
                os.sched_yield()
        assert notices.recv(1000).startswith(b"READY=1")
elif verb in ("stop", "disable") and (state / "pid").exists():
    os.kill(int((state / "pid").read_text()), signal.SIGKILL)
    (state / "pid").unlink()
    os.unlink(*settings("socket", "ListenStream"))
elif verb == "show" and names:
    print("active" if (state / "pid").exists() else "inactive")
elif verb == "show":
    print(units, "/etc/systemd/user")
