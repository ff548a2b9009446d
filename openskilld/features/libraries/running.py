"""How a skill's scripts are run: what `exec` sets up for them, and what the model and the user are told."""

import os
import shlex

from openskilld.base.errors import OpenskilldError
from openskilld.base.text import printable, some_of
from openskilld.engine.catalog import Catalog
from openskilld.features.libraries.needs import Library
from openskilld.features.libraries.status import LibraryStatus, library_statuses
from openskilld.pipeline.verdict import Verdict

_MANIFESTS = {"python": "requirements.txt", "node": "package.json"}


def library_note(catalog: Catalog, verdict: Verdict) -> str:
    """For the model; empty where the caller has all that the scripts need. It reads the skill's scripts."""
    statuses = library_statuses(catalog, verdict)
    private = [status for status in statuses if status.recipe]
    sentences = [_how_to_run(catalog, verdict, private), *_waits(catalog, verdict, private)] if private else []
    if optional := [each for status in statuses for each in _choosable(status)]:
        form = _exec_form(catalog, verdict, next(filter(_choosable, statuses)), f"--with {optional[0].name} ")
        sentences.append(f"Optional, and not installed: {_names(optional)}. To use one, add it as in {form}.")
    if absent := [each for status in statuses for each in status.lacking([*status.needs.unknown, *_left_out(status)])]:
        from openskilld.features.install.explain import install_command

        after = "" if private else f", and then run the script as {_exec_form(catalog, verdict, statuses[0])}"
        ask = f"ask the user to run `{install_command([verdict.name])}`{after}"
        sentences.append(f"Not installed without approval: {_names(absent)}. If the task needs that, {ask}.")
    return " ".join(sentences)


def library_fix(catalog: Catalog, verdict: Verdict, statuses: list[LibraryStatus]) -> str:
    """For the user: what brings the libraries that are missing."""
    from openskilld.features.install.explain import install_command, next_move
    from openskilld.features.install.plan import library_steps

    try:
        fixes = [f"for its libraries, {next_move(step)}" for step in library_steps(catalog, verdict)]
    except OpenskilldError as error:
        return error.message
    if left_out := [each for status in statuses for each in status.lacking(_left_out(status))]:
        fixes.append(f"to add {_names(left_out)} or see why it was left out, run `{install_command([verdict.name])}`")
    return "; ".join(dict.fromkeys([*fixes, *unknown_fixes(verdict, statuses)]))


def unknown_fixes(verdict: Verdict, statuses: list[LibraryStatus]) -> list[str]:
    fixes = []
    for status in statuses:
        if unknown := status.lacking(status.needs.unknown):
            from openskilld.features.install.explain import install_command

            manifest, install = _MANIFESTS[status.needs.language], install_command([verdict.name])
            offer = f", or see what `{install}` offers" if any(each.requirement for each in unknown) else ""
            fixes.append(f"name the package that gives {_names(unknown)} in the skill's {manifest}{offer}")
    return fixes


def search_paths(statuses: list[LibraryStatus]) -> dict[str, list[str]]:
    """What goes at the front of each variable, so that plain `python3` and `node` find the libraries."""
    front: dict[str, list[str]] = {"PATH": []}
    for status in statuses:
        if status.prefix and status.needs.language == "python":
            front["PATH"].append(f"{status.prefix}/bin")
        elif status.prefix:
            hook = f"{status.prefix}/resolve.cjs".replace("\\", "\\\\").replace('"', '\\"')
            front["PATH"].append(f"{status.prefix}/node_modules/.bin")
            front |= {"NODE_PATH": [f"{status.prefix}/node_modules"], "NODE_OPTIONS": [f'--require "{hook}"']}
    return front


def _choosable(status: LibraryStatus) -> list[Library]:
    if not status.needs.extra:
        return []
    from openskilld.features.libraries.chosen import choosable

    return status.lacking(choosable(status.needs))


def _left_out(status: LibraryStatus) -> list[Library]:
    return status.needs.wanted if status.prefix else []


def _how_to_run(catalog: Catalog, verdict: Verdict, private: list[LibraryStatus]) -> str:
    needed = [each for status in private for each in status.needs.needed]
    what = _names(needed) or f"a private {private[0].needs.language.title()}"
    return (
        f"Run its scripts, and any code that uses {what}, as {_exec_form(catalog, verdict, private[0])}. "
        "That provides the libraries, so do not install them yourself."
    )


def _exec_form(catalog: Catalog, verdict: Verdict, status: LibraryStatus, options: str = "") -> str:
    needs, program = status.needs, "python3" if status.needs.language == "python" else "node"
    path = catalog.paths.mapped(os.path.join(os.path.dirname(verdict.file.path), needs.example))
    command = f"{program} {shlex.quote(printable(path))}" if needs.example else "COMMAND"
    return f"`{verdict.exec_command} {options}-- {command}`"


def _waits(catalog: Catalog, verdict: Verdict, private: list[LibraryStatus]) -> list[str]:
    if all(status.prefix for status in private):
        return []
    from openskilld.features.install.explain import next_move
    from openskilld.features.install.plan import need_of

    try:
        need = need_of(catalog, verdict)
    except OpenskilldError:
        return []  # the record cannot be read, which `exec` and every notice say
    if held := next((step for step in need.steps if step.recipe.library and not step.allowed), None):
        return [f"But they are not installed yet ({held.reason}): first ask the user to {next_move(held)}."]
    if causes := [need.unusable[str(each.recipe)] for each in private if str(each.recipe) in need.unusable]:
        return [f"But they cannot be installed: {causes[0]}."]
    return ["The first run installs them, which can take a minute."]


def _names(libraries: list[Library]) -> str:
    return some_of(list(dict.fromkeys(each.name for each in libraries)), 8)
