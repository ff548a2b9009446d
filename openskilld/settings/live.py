"""All that the user has set up (config, trust, login record and plugins), kept current."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from openskilld.errors import OpenskilldError
from openskilld.library.stamps import Fresh, Stamps
from openskilld.plugin.files import PluginFiles, read_plugin_files
from openskilld.plugin.registry import Plugins
from openskilld.settings.config import Config, load_config
from openskilld.settings.login import Login, login_record, read_login
from openskilld.settings.places import Places
from openskilld.settings.trust import trust_record, trusted_folders

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Settings:
    config: Config
    trusted: tuple[str, ...]
    login: Login
    plugins: Plugins
    config_error: str  # why the config on disk is not the one in use
    problems: tuple[str, ...]  # that, and records that cannot be read


class LiveSettings(Fresh[Settings]):
    """A config that is broken from the start raises. One that breaks later leaves the last good one in use."""

    def __init__(self, places: Places, on_change: Callable[[], None] = lambda: None) -> None:
        super().__init__(self._load, on_change)
        self._places = places
        self._config: Config | None = None
        self._plugins: tuple[PluginFiles, Plugins] | None = None

    def reload(self) -> None:
        """Has the next check read everything again, and look for newly installed plugins too."""
        with self._lock:
            self._plugins = self._stamps = None

    def _load(self, stamps: Stamps) -> Settings:
        places = self._places
        for path in (places.config_file, places.site_config_file, trust_record(places).path, login_record(places).path):
            stamps.watch(path)
        config_error = ""
        try:
            self._config = load_config(places)
        except OpenskilldError as error:
            if self._config is None:
                raise
            config_error = error.message
        problems = [f"The last good config is in use. {config_error}"] if config_error else []

        def record(read: Callable[[Places], T], otherwise: T) -> T:
            try:
                return read(places)
            except OpenskilldError as error:
                problems.append(error.message)
                return otherwise

        trusted, login = record(trusted_folders, tuple[str, ...]()), record(read_login, Login.of_process())
        files = read_plugin_files(places.plugins, stamps)
        if self._plugins is None or self._plugins[0] != files:
            self._plugins = (files, Plugins(files))
        return Settings(self._config, trusted, login, self._plugins[1], config_error, tuple(problems))
