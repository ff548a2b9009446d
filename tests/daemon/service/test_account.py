import os
import pwd
import subprocess
import sys

import pytest


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_under_sudo_programs_run_as_the_user_for_good_and_only_systemctl_as_root():
    script = """
import os
from openskilld.daemon.service.account import as_invoked, leave_root
report = 'echo "$HOME" $(grep Uid /proc/self/status)'
assert leave_root()
with as_invoked():
    os.system(report)
os.system(report)
"""
    nobody = pwd.getpwnam("nobody")
    env = {"SUDO_UID": str(nobody.pw_uid), "HOME": "/root", "PATH": os.defpath}
    done = subprocess.run([sys.executable, "-c", script], env=env, cwd="/", capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [f"{nobody.pw_dir} Uid:{f' {uid}' * 4}" for uid in (0, nobody.pw_uid)]
