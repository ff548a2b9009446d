import contextlib
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest


@pytest.fixture
def manager(user):
    """Puts `stand_in_systemctl.py` on the user's PATH as systemctl, and gives the folder of its state."""
    if not shutil.which("systemd-socket-activate"):
        pytest.skip("needs systemd-socket-activate")
    folder = user.folder / "manager"
    folder.mkdir()
    script = Path(__file__).with_name("stand_in_systemctl.py")
    units = user.home / ".config/systemd/user"
    user.tool("systemctl", f'exec "{sys.executable}" -I "{script}" "{folder}" "{units}" "$@"')
    user.env["SHELL"] = "/bin/bash"
    yield folder
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
