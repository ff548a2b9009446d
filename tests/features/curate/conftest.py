import subprocess

import pytest
from scratch import COMMAND


@pytest.fixture
def undo(user):
    """Runs the command that some output offers, as it was printed."""
    (user.bin / "openskilld").symlink_to(COMMAND)
    options = {"shell": True, "env": user.env, "cwd": user.workspace, "check": True}
    return lambda output: subprocess.run(output.split("To undo: ")[1], **options)
