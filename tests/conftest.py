import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings
from scratch import COMMAND, User, wait_for

from openskilld.api.app import App
from openskilld.api.router import answer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A scratch user. Code that runs inside the test's own process sees that user's folders too."""
    user = User(tmp_path)
    for name in [name for name in os.environ if name.startswith(("XDG_", "OPENSKILLD_"))]:
        monkeypatch.delenv(name)
    for name, value in user.env.items():
        if name != "PATH":
            monkeypatch.setenv(name, value)
    yield user
    user.close()


@pytest.fixture
def ask(user):
    """Asks one in-process engine, for the user's workspace and PATH unless told otherwise."""
    app = App()

    def ask(route, /, **keys):
        keys = {"workspace": user.workspace, "path": user.env["PATH"], "env": [], **keys}
        return answer(app, route, {k: str(v) if isinstance(v, os.PathLike) else v for k, v in keys.items()}).data

    ask.app, ask.engine = app, app.engine
    return ask


@pytest.fixture
def skills(ask):
    """Each name's row in `/v1/skills`, leaving out shadowed files."""
    return lambda **keys: {
        row["name"]: row for row in ask("/v1/skills", **keys)["skills"] if row["state"] != "shadowed"
    }


@pytest.fixture
def serve_confined(user):
    """Starts the daemon in user and mount namespaces of its own, after a script that may set their limits."""
    daemons = []

    def serve(script):
        confined = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec"]
        if subprocess.run(["env", *confined, script], env=user.env, capture_output=True).returncode:
            pytest.skip("needs user namespaces")
        command = [*confined, f'{script}\nexec "$0" serve', COMMAND]
        daemons.append(daemon := subprocess.Popen(command, env=user.env, stderr=subprocess.DEVNULL))
        wait_for(lambda: user.run("status", code=None).returncode == 0)
        return daemon

    yield serve
    for daemon in daemons:
        daemon.terminate()
        daemon.wait(30)
