"""What an update means, beyond the names: what each skill could newly do, and the lines that differ."""

import contextlib

from openskilld.features.git.checkout import Checkout
from openskilld.features.git.commits import Commits
from openskilld.features.git.current import skill_files
from openskilld.features.git.draft import Update
from openskilld.features.git.repository import FetchFailed

_PATHS_AT_ONCE = 200


def new_abilities(update: Update, old: Checkout | None, new: Checkout) -> dict[str, str]:
    """For each added or changed skill that has any."""
    from openskilld.features.audit.facts import facts_of
    from openskilld.features.audit.summary import newly_possible

    before = {name: facts_of(file) for name, file in skill_files(old, update.changed).items()} if old else {}
    files = skill_files(new, [*update.added, *update.changed])
    return {name: line for name, file in files.items() if (line := newly_possible(before.get(name), facts_of(file)))}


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
