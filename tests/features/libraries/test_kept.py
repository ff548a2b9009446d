import time

import pytest
from scratch import write

from openskilld.api.app import App
from openskilld.api.router import answer
from openskilld.features.libraries import kept


@pytest.fixture
def needs(user, ask, monkeypatch):
    """What `list` says in a new process, and the skills that this had to read."""
    monkeypatch.setattr(kept, "_WORTH_SAVING", 2)
    read, names = kept.read_library_needs, []
    monkeypatch.setattr(
        kept, "read_library_needs", lambda file, *more: names.append(file.folder_name) or read(file, *more)
    )

    def needs():
        time.sleep(0.05)  # or the stamps would be too new to trust
        kept._kept.clear(), names.clear()
        rows = answer(App(), "/v1/skills", {"path": user.env["PATH"]}).data["skills"]
        return {row["name"]: row["libraries"] for row in rows}, names[:]

    return needs


def test_the_next_process_lists_the_same_libraries_and_reads_only_what_changed(user, needs):
    for name, module in (("one", "numpy"), ("two", "unheard_of"), ("three", "os")):
        write(user.skill(name).parent / "scripts/run.py", f"import {module}\n")
    first, _ = needs()
    assert (first["one"]["needs"], first["two"]["unknown"], first["three"]) == (["numpy"], ["unheard_of"], None)
    assert needs() == (first, [])
    write(user.personal / "one/scripts/run.py", "import scipy\n")
    write(user.personal / "three/scripts/more.py", "import pandas\n")
    later, read = needs()
    assert (later["one"]["needs"], later["three"]["needs"], read) == (["scipy"], ["pandas"], ["one", "three"])
