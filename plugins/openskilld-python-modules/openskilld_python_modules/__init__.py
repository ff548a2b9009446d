"""A gate for `requires.python`, `requires.pip` and the like."""

import re
import shlex
from collections.abc import Iterator
from functools import lru_cache

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from openskilld.plugin import Interpreter, Lack, Machine, Skill, hookimpl

_KEYS = ("python", "pip", "pypi", "pythonpackages", "pythonmodules")
_VERSION = re.compile(r"[<>=!~]|\d[\d.]*(?:\+|\.x)?$")
_SEPARATOR = re.compile(r",\s*(?=[A-Za-z_])(?![^\[]*\])|(?<=\w)\s+(?=[A-Za-z_])")

# A new machine is made whenever a path that this one watched has changed.
_python_of = lru_cache(maxsize=8)(Interpreter.find)


@hookimpl
def check_skill(skill: Skill, machine: Machine) -> list[Lack]:
    declared = [value for key, value in skill.needs.other.items() if re.sub("[-_]", "", key).lower() in _KEYS]
    if not declared or skill.needs.always:
        return []
    if isinstance(python := _python_of(machine), str):
        return [Lack("python", ("python3",), python, "put Python or a virtual environment first on PATH")]
    try:
        return list(_lacks([text for value in declared for text in _texts(value)], python))
    except (InvalidRequirement, InvalidSpecifier) as error:
        reason = f"its Python requirement cannot be read ({str(error).splitlines()[0]})"
        return [Lack("gate", (), reason, "write it as pip takes it, such as `requests>=2`")]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            is_pin = isinstance(item, str) and key not in ("version", "packages", "modules")
            yield from [key + re.sub(r"^(?=\d)", ">=", item.strip("*"))] if is_pin else _texts(item)
    elif isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
    elif (text := str(value).strip()).lower() not in ("", "true", "false"):
        yield from [text] if ";" in text else _SEPARATOR.split(text)


def _lacks(texts: list[str], python: Interpreter) -> Iterator[Lack]:
    missing = []
    for text in texts:
        if _VERSION.match(text):
            versions = SpecifierSet(f">={text.rstrip('+.x')}" if text[0].isdigit() else text)
            if not python.is_one_of(versions):
                reason = f"needs Python {versions}, and {python.executable} is {python.version}"
                yield Lack("python", (f"python{versions}",), reason, "put such a Python first on PATH")
        elif not python.has_module(text) and not python.meets(requirement := Requirement(text)):
            missing.append(f"{requirement.name}{requirement.specifier}")
    if missing:
        command = shlex.join([python.executable, "-m", "pip", "install", *missing])
        fix = f"run `{command}`, with the package's name where that differs from the module's"
        yield Lack("python", tuple(missing), f"needs {', '.join(missing)} in {python.executable}", fix)
