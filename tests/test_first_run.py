import subprocess
import sys

from scratch import PROJECT


def test_a_first_run_prints_the_bundled_skills_and_leaves_no_daemon(user):
    user.site_config_file.unlink()
    script = PROJECT / "scripts/first_run.py"
    result = subprocess.run([sys.executable, script], env=user.env, cwd=user.workspace, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert '<skill name="writing-skills"' in result.stdout
    assert user.json("status", code=1)["running"] is False
