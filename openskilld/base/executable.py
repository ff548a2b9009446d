"""How another program, such as systemd or an agent's hook, starts this very installation."""

import os
import sys


def own_command() -> list[str]:
    """An argument list that begins with an absolute path and does not depend on PATH or the current folder."""
    beside_python = os.path.join(os.path.dirname(sys.executable), "openskilld")
    for script in (beside_python, os.path.abspath(sys.argv[0])):
        if os.path.basename(script) == "openskilld" and os.path.isfile(script) and os.access(script, os.X_OK):
            return [script]
    return [sys.executable, "-P", "-m", "openskilld"]
