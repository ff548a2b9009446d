"""What an author should hear about a skill's libraries."""

from collections.abc import Iterator

from openskilld.base.text import some_of
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.features.libraries.kept import library_needs
from openskilld.features.libraries.needs import Remark

_MANIFESTS = {"python": "a requirements.txt", "node": "a package.json"}


def check_libraries(file: SkillFile) -> Iterator[Remark]:
    for needs in library_needs(file, Root("")):
        yield from needs.remarks
        manifest = _MANIFESTS[needs.language]
        for each in needs.unknown:
            message = f"nothing declares {each.name}, so it is not installed; name its package in {manifest}"
            yield Remark(each.file, each.line, message)
        if undeclared := [each for each in needs.required if each.module]:
            names = some_of([each.name for each in undeclared], 8)
            message = f"the scripts need {names}, which nothing declares; for other tools, list each in {manifest}"
            yield Remark(undeclared[0].file, undeclared[0].line, message)
