"""A private environment is a recipe, so it is approved, built, limited and removed as any tool is."""

import hashlib
import sys

from openskilld.features.libraries.known import is_well_known
from openskilld.features.libraries.needs import Library, LibraryNeeds
from openskilld.skill.recipe import Recipe


def environment_recipe(needs: LibraryNeeds, whole: bool = False) -> Recipe:
    """`whole` adds all that only `install NAME` may. Skills that need the same packages get the same key."""
    extra, unknown = (needs.extra, [each for each in needs.unknown if each.requirement]) if whole else ([], [])
    packages = _requirements([*needs.needed, *extra, *unknown])
    # Asked for by name, a manifest is installed in full or fails with the cause.
    required = set(_requirements([*needs.required, *(each for each in needs.wanted if whole and each.listed)]))
    options = {
        needs.language: needs.version,
        "lock": needs.lock,
        "droppable": "\n".join(each for each in packages if each not in required),
        "guessed": "\n".join(sorted(f"{each.module} {each.requirement}" for each in unknown)),
    }
    options = {name: value for name, value in options.items() if value}
    declared = _requirements([each for each in needs.needed if _on_its_word(each, needs)])
    doubtful = [each.name for each in extra if _on_its_word(each, needs)]
    # An environment dies with the Python that it was made from, so a new Python makes a new one.
    base = (sys.base_prefix, sys.version_info[:2]) if needs.language == "python" else ()
    return Recipe(
        needs.installer,
        packages,
        options=options,
        key=_hash(needs.installer, packages, options, base, whole),
        library=True,
        approval=_hash(needs.language, declared, needs.lock) if declared or needs.lock else "",
        ask=_doubt(doubtful, [each.requirement for each in unknown]),
    )


def _on_its_word(library: Library, needs: LibraryNeeds) -> bool:
    """Whether we have only the skill's word for a package. A bare name from our table could be had by importing it."""
    return library.declared and not is_well_known(library.requirement, needs.language)


def _doubt(mentioned: list[str], guessed: list[str]) -> str:
    doubts = []
    if guessed:
        doubts.append(f"nothing declares {', '.join(guessed)}, and a package of that name may be a stranger's")
    if mentioned:
        doubts.append(f"the skill only mentions {', '.join(mentioned)}")
    return "; ".join(doubts)


def _requirements(libraries: list[Library]) -> tuple[str, ...]:
    return tuple(sorted({each.requirement for each in libraries}))


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
