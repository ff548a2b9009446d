import json
import os
import stat
import subprocess

import pytest
from scratch import write_skill


def curl(user, target, *options):
    command = ["curl", "-sS", "--unix-socket", user.socket, *options, f"http://localhost{target}"]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def test_curl_the_command_and_the_in_process_engine_give_the_same_bytes(user):
    user.skill("mine", "日本語の説明。")
    write_skill(user.workspace / "skills", "theirs")
    commands = [("prompt",), ("prompt", "--json"), ("list",), ("list", "--json"), ("why", "mine")]
    alone = [user.run(*command).stdout for command in commands]
    user.serve()
    assert [user.run(*command).stdout for command in commands] == alone
    assert user.http("/v1/status")[1]["requests"]["total"] > len(commands)
    assert curl(user, f"/v1/prompt?workspace={user.workspace}") == alone[0]
    assert curl(user, "/v1/prompt", "-d", json.dumps({"workspace": str(user.workspace)})) == alone[0]
    assert curl(user, f"/v1/prompt?workspace={user.workspace}", "-H", "Accept: application/json") == alone[1]
    assert "theirs" not in curl(user, "/v1/prompt")
    assert stat.S_IMODE(os.stat(user.socket).st_mode) == 0o600


def test_an_unchanged_block_is_not_sent_again(user):
    user.skill("a")
    user.serve()
    tag = curl(user, "/v1/prompt", "-o", os.devnull, "-w", "%header{etag}")
    again = ("/v1/prompt", "-H", f"If-None-Match: {tag}", "-w", "%{http_code}")
    assert curl(user, *again) == "304"
    user.skill("b")
    assert curl(user, *again).endswith("</available_skills>\n200")


def test_a_bad_request_names_its_key(user):
    user.configure("profiles: {reviewer: {}}")
    user.serve()
    for query, named in {
        "workspace=src/app": "`workspace` must be an absolute path",
        "workspace=/no/such/folder": "`workspace` must be a folder",
        "workspace=/a%00b": "`workspace`",
        "budget=-1": "`budget`",
        "budget=1&budget=2": "`budget`",
        "max_age=nan": "`max_age`",
        "env=TOKEN%3Dhunter2": "`env`",
        "budgte=5": "Did you mean 'budget'",
        "format=markdwn": "Did you mean 'markdown'",
        "profile=reviewr": "Did you mean 'reviewer'",
    }.items():
        body, _, status = curl(user, f"/v1/prompt?{query}", "-w", "%{http_code}").rpartition("\n")
        assert (status, named in json.loads(body)["error"]["message"]) == ("400", True), body
    assert json.loads(curl(user, "/v1/prompt", "-d", "[1]"))["error"]["code"] == "bad_request"
    assert user.http("/v1/promt")[0] == 404


@pytest.mark.parametrize("keys", [{"budget": True}, {"budget": 1.5}, {"env": [1]}, {"path": []}, {"home": "\ud800"}])
def test_a_value_of_the_wrong_type_is_a_bad_request(ask, keys):
    with pytest.raises(Exception, match=f"`{next(iter(keys))}` must"):
        ask("/v1/prompt", **keys)


def test_a_daemon_with_another_config_is_not_used_unless_its_socket_was_named(user, tmp_path):
    user.skill("a")
    user.env["XDG_RUNTIME_DIR"] = os.path.dirname(user.socket)
    user.socket = user.env["OPENSKILLD_SOCKET"] = f"{user.env['XDG_RUNTIME_DIR']}/openskilld.sock"
    user.serve()
    (other := tmp_path / "other.yaml").write_text("budget: 0")
    assert "Does a." in user.run("prompt", env={"OPENSKILLD_CONFIG": str(other)}).stdout
    result = user.run("prompt", env={"OPENSKILLD_CONFIG": str(other), "OPENSKILLD_SOCKET": ""})
    assert (result.stdout, "another config" in result.stderr) == ("", True)
