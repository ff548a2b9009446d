"""All that the user has set up (config, trust, login record and plugins), kept current."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.stamps import Disk, Fresh
from openskilld.hooks.files import PluginFiles, read_plugin_files
from openskilld.hooks.registry import BuiltIn, Plugins
from openskilld.settings.approvals import Approvals, LostApprovals, approvals_record
from openskilld.settings.config import Config, load_config
from openskilld.settings.login import Login, read_login
from openskilld.settings.saving import SaveGuard
from openskilld.settings.secrets import Secrets, secrets_record, with_secrets
from openskilld.settings.trust import Trust, trust_record


class Settings(Struct, frozen=True):
    config: Config
    trusted: tuple[str, ...]
    login: Login
    plugins: Plugins
    config_error: str  # why the config on disk is not the one in use
    problems: tuple[str, ...]  # that, and records that cannot be read
    approvals: Approvals


class LiveSettings(Fresh[Settings]):
    """A config that is broken from the start raises. One that breaks or is lost leaves the last good one in use."""

    def __init__(self, places: Places, built_in: BuiltIn, on_change: Callable[[], None]) -> None:
        super().__init__(self._load, on_change)
        self._places = places
        self._built_in = built_in
        self._config: Config | None = None
        self._guard = SaveGuard()
        self._plugins: tuple[PluginFiles, Plugins] | None = None

    def reload(self) -> None:
        """Has the next check read everything again, and look for newly installed plugins too."""
        with self._lock:
            self._plugins = self._disk = None
            self._guard = SaveGuard()

    def _load(self, disk: Disk) -> Settings:
        places = self._places
        config_error = ""
        try:
            self._config = load_config(places, disk, self._guard)
            self._guard.accept()
        except OpenskilldError as error:
            if self._config is None:
                raise
            config_error = error.message
        problems = [f"The last good config is in use. {config_error}"] if config_error else []

        problems += [*self._guard.remarks, *_unread_config(places, disk)]

        def record[T](read: Callable[[], T], otherwise: T) -> T:
            try:
                return read()
            except OpenskilldError as error:
                problems.append(error.message)
                return otherwise

        trusted = record(lambda: trust_record(places).read(disk), Trust()).folders
        login = record(lambda: read_login(places, disk), unrecorded := Login.of_process())
        config = with_secrets(self._config, record(lambda: secrets_record(places).read(disk), Secrets()))
        if login is unrecorded:
            # The record may name a private registry, and the public one may have a package of the same name.
            config = replace(config, install=replace(config.install, auto=False))
            problems.append("Until the login record is mended, nothing is installed unasked.")
        lost: Approvals = LostApprovals()
        approvals = record(lambda: approvals_record(places).read(disk), lost)
        files = read_plugin_files(places.plugins, disk)
        if self._plugins is None or self._plugins[0] != files:
            self._plugins = (files, Plugins(self._built_in, files))
        return Settings(config, trusted, login, self._plugins[1], config_error, tuple(problems), approvals)


def _unread_config(places: Places, disk: Disk) -> list[str]:
    """With no config everything is allowed, so one that was meant to be there is worth a word."""
    if disk.exists(path := places.config_file):
        return []
    if disk.exists(misnamed := f"{path.removesuffix('.yaml')}.yml"):
        return [f"{misnamed} is not read. Rename it to {path}."]
    return []
