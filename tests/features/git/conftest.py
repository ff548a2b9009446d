import subprocess

import pytest
from scratch import write_skill


class Upstream:
    """A repository that a team keeps its skills in."""

    def __init__(self, folder, user):
        self.folder = folder
        self.url = f"file://{folder}"
        self._env = user.env
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments, input=None):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
        options = {"cwd": self.folder, "env": self._env, "input": input, "text": True, "stderr": subprocess.PIPE}
        return subprocess.check_output(command, **options).strip()

    def skill(self, name, *arguments, **keys):
        return write_skill(self.folder, name, *arguments, **keys)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change skills")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def upstream(user):
    repository = Upstream(user.folder / "remote/acme/skills", user)
    repository.skill("deploy")
    repository.commit()
    return repository
