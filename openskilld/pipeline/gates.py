"""The built-in gates: operating system, binaries, variables and settings."""

from collections.abc import Iterator, Mapping

from openskilld.hooks.specs import hookimpl
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.verdict import Lack
from openskilld.skill.model import NO_NEEDS, Needs, Skill, Value
from openskilld.skill.values import flag, is_nothing


@hookimpl
def check_skill(skill: Skill, machine: Machine) -> list[Lack]:
    return [] if skill.needs is NO_NEEDS else list(_lacks(skill.needs, machine))


def _lacks(needs: Needs, machine: Machine) -> Iterator[Lack]:
    if needs.unreadable:
        yield Lack("gate", (), f"its gate cannot be read: {needs.unreadable}", "correct the frontmatter")
    if needs.os and machine.os not in needs.os:
        yield Lack("os", needs.os, f"runs only on {' or '.join(needs.os)}", "use it on such a machine")
    if needs.always:
        return
    if bins := tuple(binary for binary in needs.bins if not machine.which(binary)):
        yield lack_of("bins", bins)
    if needs.any_bins and not any(map(machine.which, needs.any_bins)):
        yield lack_of("any_bins", needs.any_bins)
    if variables := tuple(name for name in needs.env if name not in machine.variables):
        yield lack_of("env", variables)
    if settings := tuple(path for path in needs.config if not _is_on(machine.settings, path)):
        yield lack_of("config", settings)


def lack_of(kind: str, names: tuple[str, ...]) -> Lack:
    listed = ", ".join(names)
    reason, fix = {
        "bins": (f"needs {listed} on PATH", f"install {listed}"),
        "any_bins": (f"needs one of {listed} on PATH", f"install one of {listed}"),
        "env": (f"needs {listed} to be set", f"export {listed}"),
        "config": (f"needs the setting {listed}", f"turn on {listed} under `settings` in the config"),
    }[kind]
    return Lack(kind, names, reason, fix)


def _is_on(settings: Mapping[str, Value], path: str) -> bool:
    value = settings.get(path)
    if value is None:
        first, _, rest = path.partition(".")
        below = settings.get(first)
        return bool(rest) and isinstance(below, dict) and _is_on(below, rest)
    return not isinstance(value, str) or not (is_nothing(value) or flag(value) is False)
