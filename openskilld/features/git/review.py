"""What an update means, beyond the names: what each skill could newly do, and the lines that differ."""

import contextlib

from openskilld.discovery.file import SkillFile
from openskilld.features.git.checkout import Checkout
from openskilld.features.git.commits import Commits
from openskilld.features.git.current import skill_files
from openskilld.features.git.draft import Update
from openskilld.features.git.repository import FetchFailed

_PATHS_AT_ONCE = 200


def note_abilities(update: Update, old: Checkout | None, new: Checkout) -> None:
    """Fills in `update.newly`, for skills and for the scripts that they share, and says which skills are held."""
    from openskilld.features.audit.facts import facts_of
    from openskilld.features.audit.summary import newly_possible
    from openskilld.pipeline.holding import approve_command

    scripts = [path for path in update.shared if not path.lower().endswith(".md") and _is_for_reading(path, new)]
    before = skill_files(old, update.changed) | _as_files(old, scripts) if old else {}
    for name, file in (skill_files(new, [*update.added, *update.changed]) | _as_files(new, scripts)).items():
        earlier = before.get(name)
        if line := newly_possible(facts_of(earlier) if earlier else None, facts_of(file)):
            update.newly[name] = line
        if _lures(file) - _lures(earlier):
            update.notices.append(
                f"This version of {name} has a malware lure, and is held until `{approve_command(name)}`."
            )


def _as_files(checkout: Checkout, paths: list[str]) -> dict[str, SkillFile]:
    """Lets the audit read files that belong to no one skill."""
    places = {path: f"{checkout.folder}/{path}" for path in paths if path in checkout.files}
    return {path: SkillFile(place, place, path, checkout.files[path]) for path, place in places.items()}


def _lures(file: SkillFile | None) -> set[str]:
    return {lure.mark for lure in file.skill.lures} if file and file.skill else set()


def differing_lines(update: Update, old: Checkout | None, new: Checkout, commits: Commits) -> str:
    """Between the commits, so that nothing that was saved in the copy is shown. A new skill is shown whole."""
    repository, earlier = commits.repository(update.commit), ""
    if update.previous:
        with contextlib.suppress(FetchFailed):  # history was rewritten; then all is shown as new
            earlier = commits.repository(update.previous).folder
    nothing = repository.run("hash-object", "-t", "tree", "--stdin").strip()
    before = update.previous if earlier else nothing
    parts = (
        (before, update.commit, _paths(new, update.changed) | _paths(old, update.changed)),
        (nothing, update.commit, _paths(new, update.added)),
        (before, nothing, _paths(old, update.removed)),
        (before, update.commit, set(update.shared)),
    )
    # A stray NUL byte must not pass a script off as binary, so `--text` shows whatever could be read or run.
    diff, pieces = ("diff-tree", "-r", "--patch", "--no-ext-diff", "--no-textconv", "--no-color"), []
    for start, end, paths in parts:
        texts = {path for path in paths if _is_for_reading(path, new)}
        for options, group in ((["--text"], sorted(texts)), ([], sorted(paths - texts))):
            for at in range(0, len(group), _PATHS_AT_ONCE):
                chunk = group[at : at + _PATHS_AT_ONCE]
                pieces.append(repository.run(*diff, *options, start, end, "--", *chunk, also=earlier))
    return "".join(pieces)


def _paths(checkout: Checkout | None, names: list[str]) -> set[str]:
    if checkout is None:
        return set()
    files = [checkout.contents.members[name].file for name in names]
    return {*files, *(path for file in files for path in checkout.tree.files_of(file))}


def _is_for_reading(path: str, checkout: Checkout) -> bool:
    if path.lower().endswith((".md", ".sh", ".bash", ".py", ".js", ".mjs", ".ts")):
        return True
    with contextlib.suppress(OSError), open(f"{checkout.folder}/{path}", "rb") as file:
        return file.read(2) == b"#!"
    return False
