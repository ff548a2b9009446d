"""uv's cache, whose files builds share by hard links. uv fetches again whatever it finds gone."""

import glob
import os
import shutil


def cached_packages(cache: str) -> dict[str, str]:
    """Each unpacked wheel's folder, with its `name-version` in lower case and with dashes."""
    found = map(os.path.split, glob.glob(f"{glob.escape(cache)}/uv/archive-*/*/*.dist-info"))
    return {folder: _release(name) for folder, name in found}


def installed_releases(prefixes: str) -> set[str]:
    """Each `name-version` in the environments that a glob pattern matches."""
    return {_release(os.path.basename(path)) for path in glob.glob(f"{prefixes}/lib/*/site-packages/*.dist-info")}


def sweep_cache(cache: str, builds: str) -> None:
    """Deletes what no build uses. No install may be under way."""
    used, uv = installed_releases(f"{glob.escape(builds)}/*/*"), f"{glob.escape(cache)}/uv"
    unused = [folder for folder, release in cached_packages(cache).items() if release not in used]
    unused = [*unused, *glob.glob(f"{uv}/.tmp*")] if used else list(filter(os.path.isdir, [cache]))
    _forget(uv, unused)
    trash = f"{cache}.deleted"
    if not unused and not os.path.exists(trash):
        return
    # Moved first, or a kill could leave half a package that passes for a whole one.
    for path in (*unused, *glob.glob(f"{uv}/simple-*")) if used else unused:
        os.renames(path, f"{trash}/{os.urandom(8).hex()}")
    shutil.rmtree(trash, ignore_errors=True)
    for file in glob.glob(f"{uv}/files-*/*/*"):  # uv keeps one more link to each file, named by its content
        if os.lstat(file).st_nlink == 1:
            os.unlink(file)


def _forget(uv: str, folders: list[str]) -> None:
    """uv fails for good on a wheel from a local folder whose pointer outlives its files, so pointers go first."""
    going = set(map(os.path.realpath, folders))
    for folder, names, files in os.walk(uv):
        names[:] = [name for name in names if folder != uv or name.startswith("wheels-")]
        for link in filter(os.path.islink, [os.path.join(folder, name) for name in (*names, *files)]):
            if not os.path.exists(link) or os.path.realpath(link) in going:
                for path in (*glob.glob(f"{glob.escape(link)}.rev"), *glob.glob(f"{glob.escape(link)}.http"), link):
                    os.unlink(path)


def _release(dist_info: str) -> str:
    return dist_info.removesuffix(".dist-info").lower().replace("_", "-")
