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
    unknown = [each for status in statuses for each in status.lacking(status.needs.unknown)]
    extra = [each for status in statuses for each in status.lacking([*status.needs.extra, *_left_out(status)])]
    if not (private or unknown or extra):
        return ""
    from openskilld.features.install.explain import install_command

    sentences, install = [], install_command([verdict.name])
    if private:
        sentences += [_how_to_run(catalog, verdict, private), *_waits(catalog, verdict, private)]
    if unknown:
        sentences.append(f"Its scripts also import {_names(unknown)}, which nothing declares and is not installed.")
    if extra:
        sentences.append(f"Optional, and not installed: {_names(extra)}.")
    if (unknown or extra) and verdict.root.trusted:
        after = "" if private else f"; then run the script with {_exec_form(catalog, verdict, statuses[0])}"
        sentences.append(f"If the task needs one of these, ask the user to run `{install}`{after}.")
    return " ".join(sentences)


def library_fix(catalog: Catalog, verdict: Verdict, statuses: list[LibraryStatus]) -> str:
    """For the user: what brings the libraries that are missing."""
    from openskilld.features.install.explain import next_move
    from openskilld.features.install.plan import library_steps

    try:
        fixes = [f"for its libraries, {next_move(step)}" for step in library_steps(catalog, verdict)]
    except OpenskilldError as error:
        return error.message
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


def _left_out(status: LibraryStatus) -> list[Library]:
    return status.needs.wanted if status.prefix else []


def _how_to_run(catalog: Catalog, verdict: Verdict, private: list[LibraryStatus]) -> str:
    needed = [each for status in private for each in status.needs.needed]
    what = _names(needed) or f"a private {private[0].needs.language.title()}"
    return (
        f"Run its scripts, and any code that uses {what}, as {_exec_form(catalog, verdict, private[0])}. "
        "That provides the libraries, so do not install them yourself."
    )


def _exec_form(catalog: Catalog, verdict: Verdict, status: LibraryStatus) -> str:
    needs, program = status.needs, "python3" if status.needs.language == "python" else "node"
    path = catalog.paths.mapped(os.path.join(os.path.dirname(verdict.file.path), needs.example))
    script = shlex.quote(printable(path)) if needs.example else "SCRIPT"
    return f"`{verdict.exec_command} -- {program} {script}`"


def _waits(catalog: Catalog, verdict: Verdict, private: list[LibraryStatus]) -> list[str]:
    if all(status.prefix for status in private):
        return []
    from openskilld.features.install.explain import next_move
    from openskilld.features.install.plan import library_steps

    try:
        steps = library_steps(catalog, verdict)
    except OpenskilldError:
        return []  # the record cannot be read, which `exec` and every notice say
    if held := next((step for step in steps if not step.allowed), None):
        return [f"But they are not installed yet ({held.reason}): first ask the user to {next_move(held)}."]
    return ["The first run installs them, which can take a minute."]


def _names(libraries: list[Library]) -> str:
    return some_of(list(dict.fromkeys(each.name for each in libraries)), 8)
