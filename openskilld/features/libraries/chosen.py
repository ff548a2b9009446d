"""The optional libraries that `exec --with` has asked for. Only well-known ones, which need nobody's approval."""

import os
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError, bad_request
from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.base.stamps import Disk
from openskilld.engine.cache import per_catalog_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.libraries.kept import library_needs
from openskilld.features.libraries.known import is_well_known
from openskilld.features.libraries.needs import Library, LibraryNeeds
from openskilld.pipeline.verdict import Verdict


class ChosenLibraries(Struct, forbid_unknown_fields=True):
    skills: dict[str, list[str]] = {}  # package names, by the path of SKILL.md


def chosen_record(places: Places) -> Record[ChosenLibraries]:
    return Record(os.path.join(places.data, "libraries.json"), ChosenLibraries)


def choosable(needs: LibraryNeeds) -> list[Library]:
    return [each for each in needs.extra if is_well_known(each.requirement, needs.language)]


def choose(catalog: Catalog, verdict: Verdict, names: Sequence[str]) -> None:
    """From now on they are installed with the rest. A name may be the package's or the module's."""
    found = library_needs(verdict.file, verdict.root, None, verdict.own.install)
    offered = [each for needs in found for each in choosable(needs)]
    known = {name.lower(): each.name for each in offered for name in (each.name, each.module)}
    already = {name.lower() for needs in found for each in needs.needed for name in (each.name, each.module)}
    if stray := [name for name in names if name.lower() not in known.keys() | already]:
        choices = ", ".join(each.name for each in offered) or "it has none"
        raise bad_request(
            f"`--with` takes only the well-known optional libraries of {verdict.name} ({choices}), not {stray[0]!r}. "
            f"To add another, put a `pip` or `npm` recipe under `skills.{verdict.name}.install` in the config."
        )
    record, path = chosen_record(catalog.machine.places), verdict.file.path
    wanted = {known[name.lower()] for name in names if name.lower() in known}
    if not wanted.issubset(record.read().skills.get(path, ())):
        with record.edit() as chosen:
            chosen.skills = {each: kept for each, kept in chosen.skills.items() if os.path.exists(each)}
            chosen.skills[path] = sorted({*chosen.skills.get(path, ()), *wanted})


def with_chosen(catalog: Catalog, verdict: Verdict, needs: LibraryNeeds, disk: Disk) -> LibraryNeeds:
    disk.watch(chosen_record(catalog.machine.places).path)
    names = _chosen(catalog).skills.get(verdict.file.path)
    if not (chosen := [each for each in choosable(needs) if each.name in names] if names else []):
        return needs
    return replace(needs, wanted=needs.wanted + chosen, extra=[each for each in needs.extra if each not in chosen])


@per_catalog_and_disk
def _chosen(catalog: Catalog, disk: Disk) -> ChosenLibraries:
    try:
        return chosen_record(catalog.machine.places).read(disk)
    except OpenskilldError:
        return ChosenLibraries()  # less is installed, and the next `--with` tells the cause
