"""
One life of each unit under a real systemd, from release 0.1.0 to uninstall: alice has the user unit and bob the system
unit. Each test goes on from where the one before it left the machine.
"""

import json
import os
import shlex

import pytest
from scratch import gate
from vm.machine import Machine

from openskilld import __version__

PIPX = "PIP_NO_INDEX=1 PIP_FIND_LINKS=/srv/wheels pipx"
CONFIG = "sources: {bundled: false}\nsearch: {model: /srv/model}\n"


class Service:
    def __init__(self, vm, user):
        self.vm, self.user, self.system = vm, user, user == "bob"
        self.other = "alice" if self.system else "bob"
        self.unit = "openskilld@bob.service" if self.system else "openskilld.service"
        self.socket = "/run/openskilld/bob.sock" if self.system else "/run/user/1000/openskilld.sock"

    def run(self, script, code=0):
        return self.vm.login(self.user, script, code)

    def command(self, action):
        """As docs/service.md gives it."""
        if self.system:
            return f'sudo "$(command -v openskilld)" service {action} --system'
        return f"openskilld service {action}"

    def systemctl(self, arguments):
        return self.run(f"{'sudo systemctl' if self.system else 'systemctl --user'} {arguments} {self.unit}")

    def show(self, name):
        return self.systemctl(f"show --value -p {name}")

    def write(self, path, text):
        self.run(f"mkdir -p {os.path.dirname(path)}; printf %s {shlex.quote(text)} > {path}.new; mv {path}.new {path}")

    def skill(self, name, description="A skill.", extra=""):
        self.write(f".agents/skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: {description}\n{extra}\n---\n")

    def ask(self, route):
        """As root, so that it makes no login session. Empty if nothing answers."""
        curl = f"curl -s -m 200 -H 'Accept: application/json' --unix-socket {self.socket}"
        return json.loads(self.vm.run(f"{curl} 'http://localhost/v1/{route}' || echo {{}}"))

    @property
    def pids(self):
        return self.vm.run(f"pgrep -u {self.user} -f 'openskilld serve$'", code=None).split()

    def replaced(self, pid):
        """Waits, without a request that could start it, until another daemon runs."""
        self.vm.wait_for(lambda: self.pids not in ([], [str(pid)]))
        return self.vm.wait_for(lambda: self.ask("status"))

    def journal(self, priority):
        match = f"SYSLOG_IDENTIFIER=openskilld _UID=$(id -u {self.user}) PRIORITY={priority}"
        return self.vm.run(f"journalctl --quiet --no-pager -o cat {match}")

    def installed(self):
        folders = f"/etc/systemd/system /home/{self.user}/.config/systemd"
        return self.vm.run(f"find {folders} -name '{self.unit.split('.')[0]}.*' 2>/dev/null", code=None).split()


@pytest.fixture(scope="module")
def vm():
    machine = Machine(os.environ["OPENSKILLD_TEST_VM"])
    machine.boot()
    yield machine
    machine.stop()


@pytest.fixture(params=["alice", "bob"], ids=["user", "system"])
def service(vm, request):
    return Service(vm, request.param)


def test_an_upgrade_from_the_first_release_replaces_the_running_daemon(service):
    service.skill("deploy")
    service.run(f"mkdir -p project; openskilld trust project; {service.command('install')}")
    assert service.ask("status")["version"] == "0.1.0"
    service.run(f"{PIPX} uninstall openskilld && mv unpacked .local/pipx/venvs/openskilld")
    service.run(f"{PIPX} install --force --python /opt/python/bin/python3 /srv/new/*.whl")
    status = json.loads(service.run("openskilld status --json"))
    assert (status["running"], status["service"], status["version"]) == (True, True, __version__)
    assert "Cannot read" not in str(status["notices"]) and "deploy" in service.ask("prompt")["full"]


def test_install(service):
    service.run(service.command("uninstall"))
    service.write(".config/openskilld/config.yaml", CONFIG)
    command = service.command("install")
    if service.system:  # what the refusal advises must work as it stands
        command = service.run("openskilld service install --system", code=1).split("`")[1]
    said = service.run(command)
    assert f"answers on {service.socket}" in said and ("enable-linger" in said) != service.system
    assert service.pids == [service.show("MainPID")]
    checks = {check["check"]: check["state"] for check in json.loads(service.run("openskilld doctor --json"))["checks"]}
    assert [checks[name] for name in ("socket", "service", "login")] == ["ok"] * 3


def test_a_second_user_is_refused(vm, service):
    vm.login(service.other, f"curl -s --unix-socket {service.socket} http://localhost/v1/status", code=7)
    # The daemon checks for itself, should the file's mode ever let someone through.
    vm.run(f"touch /run/opened; mount --bind {service.socket} /run/opened; chmod 666 /run/opened")
    said = vm.login(service.other, "curl -s --unix-socket /run/opened http://localhost/v1/status")
    vm.run("chmod 600 /run/opened; umount /run/opened")
    assert json.loads(said)["error"]["code"] == "forbidden"


@pytest.mark.parametrize(
    ("kind", "package"), [("uv", "fromuv"), ("npm", "from-npm"), ("conda-forge", "from-conda")], ids=lambda v: v
)
def test_the_daemon_installs_inside_its_sandbox(vm, service, kind, package):
    assert "NoNewPrivs:\t1\nSeccomp:\t2" in vm.run(f"cat /proc/{service.pids[0]}/status")
    recipe = {"kind": kind, "package": package, "bins": [package]}
    service.skill(kind, extra=gate(requires={"bins": [package]}, install=[recipe]))
    vm.wait_for(lambda: f"for {kind}: " in service.journal("4 PRIORITY=6"))
    assert kind in service.ask("prompt")["full"], service.journal("4 PRIORITY=6")
    assert service.run(f"openskilld exec {kind} -- {package}") == f"hello from {package}"


def test_the_daemon_fetches_a_git_source_and_warns_of_one_that_it_cannot(vm, service):
    service.write("team/skills/from-git/SKILL.md", "---\nname: from-git\ndescription: Fetched.\n---\n")
    service.run(
        "git config --global core.sharedRepository group; cd team; git init -q --shared=false; git add .\n"
        "git -c user.name=test -c user.email=test@example.invalid commit -qm Start"
    )
    sources = f"git: ['file:///home/{service.user}/team', 'file:///home/{service.user}/missing']"
    service.write(".config/openskilld/config.yaml", CONFIG.replace("bundled: false", f"bundled: false, {sources}"))
    vm.wait_for(lambda: "from-git" in service.ask("prompt")["full"])
    vm.wait_for(lambda: "missing" in service.journal(4))
    service.write(".config/openskilld/config.yaml", CONFIG)


def test_search_goes_by_meaning(vm, service):
    # Emulated, the model takes most of the minute that it has to load, so it cannot share the processor with another.
    vm.run(f"pkill -u {service.other} -f search.worker", code=None)
    service.skill("recipes", "Suggest dishes to cook for dinner from ingredients in the kitchen.")
    service.skill("invoices", "Prepare invoices and chase unpaid bills.")

    def first():
        return [row["name"] for row in service.ask("search?query=hungry+tonight+meal+ideas")["results"][:1]]

    vm.wait_for(lambda: first() == ["recipes"])
    assert service.ask("status")["search"]["state"] in ("ready", "embedding")


def test_reload_and_journal_levels(vm, service):
    pid = service.ask("status")["pid"]
    service.write(".config/openskilld/config.yaml", "budgte: 1")
    service.systemctl("reload")
    vm.wait_for(lambda: "budgte" in service.journal(4))
    assert "Reloading" in service.journal(6) and "Listening on" in service.journal(6)
    assert service.journal(3) == "" and "Traceback" not in service.journal(6)
    service.write(".config/openskilld/config.yaml", CONFIG)
    assert (service.ask("status")["pid"], service.show("ActiveState")) == (pid, "active")


def test_it_restarts_after_a_kill(vm, service):
    vm.run(f"kill -KILL {(pid := service.ask('status')['pid'])}")
    assert service.replaced(pid)["service"]


def test_the_watchdog_restarts_a_daemon_that_reads_requests_but_answers_none(vm, service):
    pid = service.ask("status")["pid"]
    wedge = f"""import os, threading
from openskilld.engine.engine import Engine
if os.getpid() == {pid}:
    Engine.catalog = lambda *_, **__: threading.Event().wait()
"""
    before = vm.run("journalctl -o cat | grep -c 'Watchdog timeout'", code=None)
    service.write(".config/openskilld/plugins/wedge.py", wedge)
    assert service.replaced(pid)["service"]
    service.run("rm .config/openskilld/plugins/wedge.py")
    assert int(vm.run("journalctl -o cat | grep -c 'Watchdog timeout'")) == int(before) + 1 == 1 + service.system


def test_a_stalled_mount_is_named_and_harms_no_other_workspace(vm, service):
    mount = f"/mnt/{service.user}"
    vm.run(f"mkdir -p /srv/store/app {mount}; bindfs /srv/store {mount}")
    assert "deploy" in service.ask(f"prompt?workspace={mount}/app")["full"]
    pid = vm.run(f"pgrep -xf 'bindfs /srv/store {mount}'")
    vm.run(f"kill -STOP {pid}; sleep 2")
    try:
        assert service.ask(f"prompt?workspace={mount}/app")["error"]["message"].startswith(f"{mount} is not responding")
        assert "deploy" in service.ask("prompt")["full"] and service.ask("status")["stalled"] == [mount]
    finally:
        vm.run(f"kill -CONT {pid}; umount --lazy {mount}")


def test_it_restarts_by_itself_when_its_package_is_replaced(service):
    pid = service.ask("status")["pid"]
    service.run(f"{PIPX} runpip openskilld install -q --force-reinstall --no-deps /srv/new/*.whl")
    assert service.replaced(pid)["service"] and "was upgraded" in service.journal(6)


def test_both_start_at_boot_with_nobody_logged_in(vm):
    alice, bob = Service(vm, "alice"), Service(vm, "bob")
    alice.run("sudo loginctl enable-linger $USER")
    assert "enable-linger" not in alice.run(alice.command("install"))
    vm.reboot()
    vm.wait_for(lambda: alice.pids and bob.pids)
    assert vm.run("loginctl list-sessions --no-legend") == ""
    assert "uv" in alice.ask("prompt")["full"] and "uv" in bob.ask("prompt")["full"]


def test_packaged_units_beside_ours_are_seen_and_refused(vm):
    alice, units = (
        Service(vm, "alice"),
        "/home/alice/.local/pipx/venvs/openskilld/lib/*/site-packages/openskilld/*/*/units",
    )
    vm.run(f"cp {units}/openskilld@.* /usr/lib/systemd/system; ln -s /home/alice/.local/bin/openskilld /usr/local/bin")
    vm.run("systemctl daemon-reload; systemctl enable --now openskilld@alice.socket openskilld@alice.service")
    assert "two daemons are running" in alice.run("openskilld doctor", code=1)
    alice.run(alice.run(alice.command("install"), code=1).split("`")[1])
    assert len(alice.pids) == 1
    vm.run("rm /usr/lib/systemd/system/openskilld@.* /usr/local/bin/openskilld; systemctl daemon-reload")


def test_uninstall_stops_it_even_from_a_shell_with_no_bus(vm, service):
    assert service.pids
    vm.login(service.other, f"sudo -iu {service.user} bash -c {shlex.quote(service.command('uninstall'))}")
    assert (service.pids, service.installed()) == ([], [])
    vm.run(f"test ! -e {service.socket}")


def test_a_user_install_that_fails_leaves_nothing_and_its_advice_works(vm):
    bob = Service(vm, "bob")
    vm.run("loginctl terminate-user bob; systemctl stop user@1001.service user-runtime-dir@1001.service", code=None)
    sessionless = "setpriv --reuid=bob --regid=bob --init-groups env -i HOME=/home/bob bash -lc"
    said = vm.run(f"{sessionless} 'openskilld service install'", code=1)
    assert (
        "Nothing was installed" in said
        and vm.run("find /home/bob/.config /home/bob/.local/share -name 'openskilld.s*' -o -name login.json") == ""
    )
    vm.run(f"{sessionless} {shlex.quote(next(part for part in said.split('`') if part.startswith('sudo')))}")
    assert bob.ask("status")["service"]
