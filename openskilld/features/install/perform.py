"""Carries out one step, all or nothing: stage, verify, record, publish."""

import contextlib
import os
import shlex
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from openskilld.base.records import timestamp
from openskilld.base.text import one_line, without_credentials
from openskilld.engine.catalog import Catalog
from openskilld.features.install import store
from openskilld.features.install.installer import Installer, InstallFailed, Job, NotInert
from openskilld.features.install.plan import Step, login_machine
from openskilld.features.install.process import ProcessRunner, Stopped, minimal_environment
from openskilld.features.install.record import InstallEntry, installs_record, log_path

RETRY_SECONDS = (5, 60, 900)  # after the first, second and third failure; the fourth is the last


def as_root(installer: Installer, catalog: Catalog, variables: Mapping[str, str]) -> list[str]:
    """What goes before a command of this installer. The daemon runs none that needs root."""
    if not installer.needs_root or os.geteuid() == 0:
        return []
    return [login_machine(catalog).which("sudo") or "sudo", *(f"{name}={value}" for name, value in variables.items())]


class Attempt:
    """One run of the recipe that `steps` share. `show` and `run` use the same folders, so what is shown runs."""

    def __init__(
        self,
        catalog: Catalog,
        steps: Sequence[Step],
        by_hand: bool = False,
        echo: Callable[[str], None] = lambda line: None,
        stop: threading.Event | None = None,
    ) -> None:
        self.catalog, self.steps, self.by_hand, self.echo = catalog, steps, by_hand, echo
        self.stop = stop or threading.Event()
        step, machine = self.steps[0], login_machine(self.catalog)
        prefix = os.path.join(store.builds_folder(machine.places, step.recipe.key), os.urandom(3).hex())
        wanted = tuple(dict.fromkeys(binary for each in self.steps for binary in each.wanted))
        program = (step.installer.program and machine.which(step.installer.program)) or ""
        self.job = Job(step.recipe, wanted, program, prefix, f"{prefix}.scratch", machine.which)

    def show(self) -> list[str]:
        installer = self.steps[0].installer
        try:
            variables, commands = installer.variables(self.job), installer.commands(self.job)
        except Exception as error:
            return [f"(the {installer.name} installer failed: {one_line(repr(error))})"]
        sudo = as_root(installer, self.catalog, variables)
        lines = [f"$ {shlex.join([*sudo, *command])}" for command in commands]
        if variables and not sudo:
            lines.append(f"with {shlex.join(f'{name}={value}' for name, value in variables.items())}")
        lines = [without_credentials(line).replace(self.job.prefix, "$PREFIX") for line in lines]
        return [*lines, f"where $PREFIX is {self.job.prefix}"] if installer.private else lines

    def run(self) -> InstallEntry | None:
        """What became of the recipe; None if another process dealt with it first. Raises `Stopped`."""
        places, step = self.catalog.machine.places, self.steps[0]
        key = step.recipe.key
        with store.claimed(places, key):
            current = installs_record(places).read().installs.get(key)
            if current != step.entry and not (self.by_hand and current and current.state != "installed"):
                return None
            entry = self._try()
            with installs_record(places).edit() as record:
                record.installs[key] = entry
            if entry.state == "installed" and step.installer.private:
                store.publish(places, key, os.path.join(self.job.prefix, step.installer.bin_folder))
        return entry

    def _try(self) -> InstallEntry:
        step, job = self.steps[0], self.job
        installer, recipe, earlier = step.installer, step.recipe, step.entry
        skills = sorted({*(each.verdict.name for each in self.steps), *(earlier.skills if earlier else ())})
        entry = InstallEntry("installed", str(recipe), installer.name, list(recipe.packages), skills, "")
        entry.by_hand, entry.confined = self.by_hand, recipe.confined
        try:
            for folder in (job.prefix, job.scratch):
                os.makedirs(folder, mode=0o700)
            variables = installer.variables(job)
            # A system package's scripts may use TMPDIR as another user, who cannot enter our folder.
            own = {"TMPDIR": job.scratch} if installer.private else {}
            with runner_for(self.catalog, recipe.key, installer, own | variables, job.scratch) as runner:
                runner.echo, runner.stop = self.echo, self.stop
                runner.sudo = as_root(installer, self.catalog, variables)
                installer.install(job, runner)
                entry.bins, runner.sudo = self._verified(), []
                with contextlib.suppress(InstallFailed, OSError, LookupError, ValueError):
                    entry.version = one_line(installer.version(job, runner))[:200]
        except Stopped:
            raise
        except NotInert as error:
            entry = replace(entry, state="not_inert", confined=False, error=_cause(error))
        except (Exception, SystemExit) as error:
            failures = 1 + (earlier.failures if earlier and not self.by_hand else 0)
            retry_at = time.time() + RETRY_SECONDS[failures - 1] if failures <= len(RETRY_SECONDS) else 0
            entry = replace(entry, state="failed", error=_cause(error), failures=failures, retry_at=retry_at)
        return replace(entry, at=timestamp())

    def _verified(self) -> list[str]:
        """The binaries that arrived. None of them is run."""
        installer, job = self.steps[0].installer, self.job
        private = os.path.join(job.prefix, installer.bin_folder)
        path = private if installer.private else os.pathsep.join(login_machine(self.catalog).path)
        expected = job.recipe.bins or job.wanted
        found = [binary for binary in expected if shutil.which(binary, path=path)]
        if not found or len(found) < len(job.recipe.bins):
            absent = ", ".join(binary for binary in expected if binary not in found)
            where = "in what it installed" if installer.private else "on the login PATH"
            raise InstallFailed(f"{installer.name} finished, but there is no {absent} {where}")
        return found


@contextlib.contextmanager
def runner_for(
    catalog: Catalog, key: str, installer: Installer, variables: Mapping[str, str], folder: str
) -> Iterator[ProcessRunner]:
    """`folder` is never a workspace, whose settings files package managers would obey."""
    machine = login_machine(catalog)
    os.makedirs(os.path.dirname(path := log_path(machine.places, key)), mode=0o700, exist_ok=True)
    with open(path, "w", encoding="utf-8") as log:
        environment = minimal_environment(machine, catalog.settings.login) | dict(variables)
        if installer.needs_root:
            environment["PATH"] += ":/usr/sbin:/sbin"  # dpkg refuses to work without them
        yield ProcessRunner(environment, folder, installer.seconds, log)


def _cause(error: BaseException) -> str:
    cause = str(error) if isinstance(error, InstallFailed | OSError) else f"the installer raised {error!r}"
    return one_line(without_credentials(cause))[:400]
