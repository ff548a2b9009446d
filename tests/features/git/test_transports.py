"""Git's own HTTP backend on loopback, and a stand-in for ssh that runs the server's side here."""

import base64
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from scratch import write


@pytest.fixture
def server(user, upstream):
    """It wants `server.login`, if that is set, and repeats any other in its refusal."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            given = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
            if http.login not in (None, given):
                refusal = b'401 No\r\nWWW-Authenticate: Basic realm="x"\r\nContent-Type: text/plain\r\n\r\nRefused '
                return self.wfile.write(b"HTTP/1.0 " + refusal + given)
            path, _, query = self.path.partition("?")
            env = user.env | {
                "GIT_PROJECT_ROOT": str(upstream.folder.parent),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = subprocess.check_output(["git", "http-backend"], env=env, input=body)
            return self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

        def do_POST(self):
            self.do_GET()

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.login, http.host = None, f"127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=[0.02], daemon=True).start()
        yield http
        http.shutdown()


@pytest.fixture
def ssh(user, monkeypatch):
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    return lambda script: monkeypatch.setenv("GIT_SSH", str(user.tool("stand-in", script)))


def use_helper(user, server):
    server.login = b"me:hunter2"
    write(user.folder / "logins", f"http://me:hunter2@{server.host}\n")
    write(user.home / ".gitconfig", f"[credential]\nhelper = store --file {user.folder}/logins\n")


def holders(user):
    return [path.name for path in user.home.rglob("*") if path.is_file() and b"hunter" in path.read_bytes()]


@pytest.mark.parametrize("way", ["open", "helper", "ssh"])
def test_a_source_is_added_updated_rolled_back_and_synced(user, upstream, server, ssh, run, skills, way):
    url = f"git@localhost:{upstream.folder}" if way == "ssh" else f"http://{server.host}/skills"
    ssh('exec sh -c "$2"')
    if way == "helper":
        use_helper(user, server)
    said = run("add", url).text
    for name in ("second", "third"):
        upstream.skill(name)
        upstream.commit()
        said += run("update").text
    said += run("rollback", "skills").text + run("rollback", "skills").text  # the last has to fetch again
    assert set(skills()) == {"deploy"}
    said += run("add", url, "--project").text
    upstream.skill("fourth")
    upstream.commit()
    clone = write(user.home / "clone/openskilld.lock", (user.workspace / "openskilld.lock").read_text()).parent
    said += run("sync", "--workspace", clone).text
    assert set(skills(workspace=clone)) == {"deploy", "second", "third"}
    assert "hunter" not in said and holders(user) == []


def test_a_missing_or_refused_login_says_what_to_do(user, server, run, monkeypatch):
    monkeypatch.setenv("GIT_TERMINAL_PROMPT", "0")
    server.login, url = b"me:hunter2", f"http://{server.host}/skills"
    assert "credential helper" in run("add", url, code=1).stderr
    use_helper(user, server)
    run("add", url)
    server.login = b"me:renewed"
    said = run("update", code=1).stderr
    assert "Renew the password" in said and "hunter" not in said and holders(user) == []


def test_a_password_in_the_address_is_kept_in_one_place_and_add_says_so(user, server, run):
    server.login = b"me:hunter2"
    assert "git.json" in run("add", f"http://me:hunter2@{server.host}/skills").stderr
    assert holders(user) == ["git.json"]


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [("$1: Permission denied (publickey).", "ssh-add"), ("Host key verification failed.", "git ls-remote")],
)
def test_a_refusal_by_ssh_says_what_to_do_and_shows_no_password(ssh, run, refusal, advice):
    ssh(f'echo "{refusal}" >&2; exit 255')
    said = run("add", "ssh://git:hunter2@localhost/skills", code=1).stderr
    assert advice in said and "hunter" not in said
