"""Where openskilld keeps things for the user who runs it."""

import os

import platformdirs
from msgspec import Struct


class Places(Struct, frozen=True):
    home: str
    config_file: str
    site_config_file: str
    plugins: str
    data: str
    site_data: str
    cache: str
    state: str

    @classmethod
    def of_user(cls) -> Places:
        folders = platformdirs.PlatformDirs("openskilld", appauthor=False)
        default_config = os.path.join(folders.user_config_dir, "config.yaml")
        return cls(
            home=os.path.abspath(os.path.expanduser("~")),
            config_file=os.path.abspath(os.environ.get("OPENSKILLD_CONFIG") or default_config),
            site_config_file=os.path.join(folders.site_config_dir, "config.yaml"),
            plugins=os.path.join(folders.user_config_dir, "plugins"),
            data=folders.user_data_dir,
            site_data=folders.site_data_dir,
            cache=folders.user_cache_dir,
            state=folders.user_state_dir,
        )


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, by whole components. Both must be normalised."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def up_to(folder: str, top: str) -> list[str]:
    """`folder`, then each folder above it as far as `top`. Both must be normalised."""
    folders = [folder]
    while folders[-1] != top and within(folders[-1], top):
        folders.append(os.path.dirname(folders[-1]))
    return folders
