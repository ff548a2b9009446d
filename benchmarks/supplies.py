"""What the soak and the kill trials feed a daemon, all from local folders: skills, tools and a git source."""

import zipfile
from pathlib import Path

from benchmarks.stage import Stage


def save(file: Path, text: str) -> None:
    """As editors do. A reply may rightly show a half-written file, which would leave nothing to check."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(".draft")
    draft.write_text(text)
    draft.rename(file)


def make_wheel(folder: Path, name: str) -> None:
    files = {
        f"{name}.py": f"def main():\n    print({name!r})\n",
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-1.dist-info/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
        f"{name}-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


class Tools:
    """Skills of the user's that each need a binary, with a wheel that has it."""

    def __init__(self, stage: Stage) -> None:
        self.names: list[str] = []
        self._library, self._wheels = stage.home / ".agents/skills", stage.home / "wheels"
        self._wheels.mkdir()
        stage.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self._wheels)}

    def add(self, name: str) -> None:
        make_wheel(self._wheels, name)
        needs = f"{{requires: {{bins: [{name}]}}, install: [{{kind: uv, package: {name}, bins: [{name}]}}]}}"
        text = f"---\nname: {name}\ndescription: Runs {name}.\nmetadata: {{openclaw: {needs}}}\n---\n"
        save(self._library / name / "SKILL.md", text)
        self.names.append(name)


class Repository:
    def __init__(self, stage: Stage, name: str) -> None:
        self._stage, self._folder = stage, stage.home / "repositories" / name
        self.url = f"file://{self._folder}"
        stage.run("git", "init", "--quiet", self._folder)

    def commit(self, skill: str, text: str) -> None:
        save(self._folder / "skills" / skill / "SKILL.md", text)
        self._stage.run("git", "add", "--all", cwd=self._folder)
        author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        self._stage.run("git", *author, "commit", "--quiet", "--message", skill, cwd=self._folder)
