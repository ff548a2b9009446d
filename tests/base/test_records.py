import json

import pytest
from scratch import gate, write

MALFORMED = [
    ("git.json", {"fetches": {"a": {"surprise": 1}}}, "surprise", ["update", "--list"]),
    ("git.json", {"added": {"a": {"url": "--upload-pack=x"}}}, "not a git address", ["update", "--list"]),
    ("trust.json", {"folders": None}, "folders", ["trust"]),
    ("trust.json", {"folders": "/srv/app"}, "folders", ["untrust"]),
    ("installs.json", {"installs": {"a": {"state": 3}}}, "state", ["install"]),
    ("connections.json", {"claude": []}, "array", ["connect", "claude"]),
    ("login.json", {"path": 1, "names": [], "network": {}}, "path", None),
]


@pytest.mark.parametrize(("name", "content", "cause", "command"), MALFORMED)
def test_a_malformed_record_gives_its_path_and_cause_and_stays_as_it_is(user, name, content, cause, command):
    user.skill("one", extra=gate(requires={"bins": ["absent"]}, install=[{"kind": "npm", "package": "absent"}]))
    path = write(user.home / ".local/share/openskilld" / name, text := json.dumps({"version": 1, **content}))
    assert any(str(path) in notice and cause in notice for notice in user.json("list")["notices"])
    if command:
        said = user.run(*command, code=1).stderr
        assert str(path) in said and cause in said
    assert path.read_text() == text
