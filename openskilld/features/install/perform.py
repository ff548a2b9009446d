"""Carries out one step, all or nothing: stage, verify, record, publish."""

import contextlib
import errno
import os
import shlex
import shutil
import threading
import time
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.records import timestamp
from openskilld.base.text import one_line, without_credentials
from openskilld.engine.catalog import Catalog
from openskilld.features.install import store
from openskilld.features.install.build import InstallRunner
from openskilld.features.install.installer import Broken, Installer, InstallFailed, Job, NotInert, TooLarge
from openskilld.features.install.installers.conda import Conda
from openskilld.features.install.plan import login_machine
from openskilld.features.install.process import Stopped, minimal_environment
from openskilld.features.install.record import InstallEntry, InstallRecord, installs_record, open_log
from openskilld.features.install.runnable import defect_of
from openskilld.features.install.runtimes import find_runtime, is_runtime, runtime_recipe
from openskilld.features.install.space import Allowance, disk_use
from openskilld.features.install.step import Step
from openskilld.pipeline.tools import is_published, tool_link
from openskilld.skill.recipe import Recipe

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
        cache, upgrade = store.cache_folder(machine.places), step.state == "upgrade"
        self.job = Job(step.recipe, wanted, program, prefix, f"{prefix}.scratch", machine.which, cache, upgrade)
        self._uses: list[str] = []
        self._asked_for = step.entry.by_hand if step.entry and upgrade else by_hand  # else it counts towards the limit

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
        """What became of this try; None if another process dealt with the recipe first. Raises `Stopped`."""
        places, step = self.catalog.machine.places, self.steps[0]
        key = step.recipe.key
        with store.claimed(places, key):
            current = installs_record(places).read().installs.get(key)
            if current != step.entry and not (self.by_hand and current and current.state != "installed"):
                return None
            if current and current.state == "installed" and not self.job.upgrade and self._is_in_place():
                return None  # this was planned between another install's record and its link
            entry = self._new_entry()
            try:
                self._build(entry)
                with store.publishing(places):
                    with installs_record(places).edit() as record:
                        if allowance := self._allowance(record):
                            allowance.admit(self.job.prefix, entry.size)
                        record.installs[key] = entry
                    if step.installer.private:
                        store.publish(places, key, os.path.join(self.job.prefix, step.installer.bin_folder))
            except Stopped:
                raise
            except (Exception, SystemExit) as error:
                for folder in (self.job.prefix, self.job.scratch):  # on a full disk, this makes room for the record
                    shutil.rmtree(folder, ignore_errors=True)
                entry = self._failure(entry, error)
                with installs_record(places).edit() as record:
                    kept = current and self.job.upgrade and replace(current, confined=entry.confined)
                    record.installs[key] = kept or entry
        return entry

    def _is_in_place(self) -> bool:
        machine, job = login_machine(self.catalog), self.job
        folder = tool_link(machine.places, job.recipe.key)
        return is_published(job.recipe, machine) and all(shutil.which(binary, path=folder) for binary in job.wanted)

    def _new_entry(self) -> InstallEntry:
        installer, recipe, earlier = self.steps[0].installer, self.job.recipe, self.steps[0].entry
        entry = InstallEntry("installed", str(recipe), installer.name, list(recipe.packages), [], timestamp())
        entry.by_hand, entry.confined, entry.runtime = self._asked_for, recipe.confined, is_runtime(recipe)
        if not entry.runtime:
            verdicts, workspace = [step.verdict for step in self.steps], self.catalog.caller.workspace
            here = [workspace] if workspace and any(verdict.root.project for verdict in verdicts) else []
            entry.skills = sorted({*(verdict.name for verdict in verdicts), *(earlier.skills if earlier else ())})
            entry.workspaces = sorted({*here, *(earlier.workspaces if earlier else ())})
        return entry

    def _build(self, entry: InstallEntry) -> None:
        installer, job, places = self.steps[0].installer, self.job, self.catalog.machine.places
        for folder in (job.prefix, job.scratch):
            os.makedirs(folder, mode=0o700)
        variables = installer.variables(job)
        # A system package's scripts may use TMPDIR as another user, who cannot enter our folder.
        own = {"TMPDIR": job.scratch} if installer.private else {}
        with open_log(places, job.recipe.key) as log:
            runner = InstallRunner(
                environment_for(self.catalog, installer) | own | variables,
                job.scratch,
                installer.seconds,
                log,
                self.echo,
                self.stop,
                as_root(installer, self.catalog, variables),
                prefix=job.prefix,
                allowance=self._allowance(installs_record(places).read()),
                fetch_runtime=self._runtime,
            )
            runner.reserve(1)
            installer.install(job, runner)
            entry.bins, runner.sudo, runner.allowance = [] if job.recipe.library else self._verified(), [], None
            with contextlib.suppress(InstallFailed, OSError, LookupError, ValueError):
                entry.version = one_line(installer.version(job, runner))[:200]
        entry.size, entry.uses, entry.at = disk_use([job.prefix]), sorted(set(self._uses)), timestamp()

    def _failure(self, entry: InstallEntry, error: BaseException) -> InstallEntry:
        entry, earlier = replace(entry, error=_cause(error), at=timestamp(), size=0, uses=[]), self.steps[0].entry
        if isinstance(error, NotInert):
            return replace(entry, state="not_inert", confined=False)
        if isinstance(error, TooLarge):
            return replace(entry, state="too_large", size=error.size)
        failures = 1 + (earlier.failures if earlier and not self.by_hand else 0)
        again = failures <= len(RETRY_SECONDS) and not isinstance(error, Broken)
        retry_at = time.time() + RETRY_SECONDS[failures - 1] if again else 0
        return replace(entry, state="failed", failures=failures, retry_at=retry_at)

    def _allowance(self, record: InstallRecord) -> Allowance | None:
        if self.by_hand or not self.steps[0].installer.private:
            return None
        return Allowance(self.catalog.machine.places, self.catalog.settings.config.install, record)

    def _runtime(self, name: str, versions: str) -> str:
        places, recipe = self.catalog.machine.places, runtime_recipe(name, versions)
        installs = installs_record(places).read().installs
        if self.job.upgrade and (key := find_runtime(places, installs, name, versions)):
            # Beside the old one, which other builds link to. If there is none newer, this fails and fetches nothing.
            entry = self._fetch(runtime_recipe(name, versions, above=installs[key].version), installs)
            if entry and entry.state != "installed":
                self.echo(f"Keeping {name} {installs[key].version}, since no newer one could be had.")
        while not (key := find_runtime(places, installs := installs_record(places).read().installs, name, versions)):
            cannot = f"it needs {name} {versions}, which could not be fetched"
            if mismatch := Conda().mismatch(recipe):
                raise Broken(f"{cannot}: {mismatch}")
            entry = self._fetch(recipe, installs)
            if entry and entry.state == "too_large":
                raise TooLarge(f"{cannot}: {entry.error}", entry.size)
            if entry and entry.state != "installed":
                raise InstallFailed(f"{cannot}: {entry.error}")
            if entry:
                key = recipe.key
                break
        if name != "go":  # what Go has built stands alone
            self._uses.append(key)
        return store.published_build(places, key)

    def _fetch(self, runtime: Recipe, installs: Mapping[str, InstallEntry]) -> InstallEntry | None:
        step = Step(self.steps[0].verdict, runtime, Conda(), runtime.bins, installs.get(runtime.key), True)
        attempt = Attempt(self.catalog, [step], self.by_hand, self.echo, self.stop)
        attempt._asked_for = self._asked_for
        return attempt.run()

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
        # A skill is not ready until it has each binary that it requires, so those count as there.
        required = set.intersection(*(set(step.verdict.skill.needs.bins) for step in self.steps))

        def is_there(program: str) -> bool:
            return bool(program in required or job.which(program) or shutil.which(program, path=private))

        for binary in found if installer.private else ():
            if defect := defect_of(os.path.join(private, binary), is_there):
                raise Broken(f"its {binary} cannot run here: {defect}")
        return found


def environment_for(catalog: Catalog, installer: Installer) -> dict[str, str]:
    environment = minimal_environment(login_machine(catalog), catalog.settings.login)
    if installer.needs_root:
        environment["PATH"] += ":/usr/sbin:/sbin"  # dpkg refuses to work without them
    return environment


def _cause(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    known = isinstance(error, InstallFailed | OSError | OpenskilldError)
    return one_line(without_credentials(str(error) if known else f"the installer raised {error!r}"))[:400]
