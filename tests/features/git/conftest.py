import contextlib
import io
import json
import subprocess
from types import SimpleNamespace

import pytest
from scratch import write, write_skill

from openskilld.base.errors import OpenskilldError
from openskilld.cli.main import parser_for


class Upstream:
    """A repository that a team keeps its skills in."""

    def __init__(self, folder, user):
        self.folder = folder
        self.url = f"file://{folder}"
        self._env = user.env
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments, input=None):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *map(str, arguments)]
        options = {"cwd": self.folder, "env": self._env, "input": input, "text": True, "stderr": subprocess.PIPE}
        return subprocess.check_output(command, **options).strip()

    def skill(self, name, *arguments, **keys):
        return write_skill(self.folder, name, *arguments, **keys)

    def write(self, path, content, mode=None):
        return write(self.folder / path, content if isinstance(content, str | bytes) else json.dumps(content), mode)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change skills")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repository(user):
    """Makes one with a skill in each folder, described by its own path, and with any other `files`."""

    def make(*folders, name="kit", files=None):
        made = Upstream(user.folder / "remote/acme" / name, user)
        for folder in folders:
            made.skill(folder, f"In {folder}.")
        for path, content in (files or {}).items():
            made.write(path, content)
        made.commit()
        return made

    return make


@pytest.fixture
def upstream(user):
    repository = Upstream(user.folder / "remote/acme/skills", user)
    repository.skill("deploy")
    repository.commit()
    return repository


@pytest.fixture
def project(user):
    """The user's workspace, as a real repository."""
    return Upstream(user.workspace, user)


@pytest.fixture
def run(user, monkeypatch):
    """A command inside the test's process, which is several times quicker than `user.run`."""
    monkeypatch.chdir(user.workspace)
    monkeypatch.setattr("sys.stdin", io.StringIO())

    def run(command, *arguments, code=0):
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
            args = parser_for(command).parse_args(list(map(str, arguments)))
            try:
                result = args.run(args)
            except OpenskilldError as error:
                result = 2 if error.status == 400 else 1
                err.write(error.message)
        assert code in (None, result), err.getvalue()
        return SimpleNamespace(stdout=out.getvalue(), stderr=err.getvalue(), text=out.getvalue() + err.getvalue())

    return run


@pytest.fixture
def places(skills):
    """Each skill's description, which for those of `repository` says where it lies."""
    return lambda **keys: {name: row["description"].removeprefix("In ")[:-1] for name, row in skills(**keys).items()}
