"""A binary, bare or compressed, or a tar or zip archive, from a URL."""

import os
import re
from urllib.parse import urlsplit

from openskilld.features.install.address import may_be_public
from openskilld.features.install.installer import BuildRunner, Installer, InstallFailed, Job, Runner
from openskilld.features.install.platforms import other_processor, other_system
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe
from openskilld.skill.values import flag


class Download(Installer):
    name = "download"
    keys = ("url", "sha256", "extract")

    def refusal(self, recipe: Recipe) -> str:
        if not re.fullmatch(r"https?://(\S*@)?([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?([/?]\S*)?", _url(recipe), re.A):
            return "`url` must be an http or https address"
        if not re.fullmatch(r"([\da-f]{64})?", _digest(recipe), re.ASCII):
            return "`sha256` must be 64 hexadecimal digits"
        return ""

    def mismatch(self, recipe: Recipe) -> str:
        # Authors list one download for each platform, and often only the file's name says which is which.
        name = os.path.basename(urlsplit(_url(recipe)).path)
        for binary in recipe.bins:  # a tool may itself be called `arm` or `mac-cleanup`
            name = name.removeprefix(binary)
        if name.lower().endswith((".deb", ".rpm", ".apk", ".snap", ".dmg", ".pkg", ".msi")):
            return "it is a package for a system's own installer"
        return other_processor(recipe.options.get("arch", name)) or other_system(name)

    def is_inert(self, recipe: Recipe) -> bool:
        return not self.risk(recipe)

    def risk(self, recipe: Recipe) -> str:
        url = urlsplit(_url(recipe))
        if not _digest(recipe):
            return "the download has no `sha256`"
        if url.scheme != "https":
            return "the download is not over HTTPS"
        return "" if recipe.confined and may_be_public(url.hostname or "") else "the address may not be public"

    def commands(self, job: Job) -> list[list[str]]:
        digest = _digest(job.recipe)
        return [["download", _url(job.recipe), *(["--sha256", digest] if digest else []), "--into", job.prefix]]

    def install(self, job: Job, runner: BuildRunner) -> None:
        from openskilld.features.install.fetch import fetch
        from openskilld.features.install.runnable import defect_of
        from openskilld.features.install.unpack import decompress, is_archive, unpack

        recipe, file, binaries = job.recipe, f"{job.scratch}/download", job.recipe.bins or job.wanted
        found = fetch(_url(recipe), file, runner, inert=self.is_inert(recipe))
        if _digest(recipe) not in ("", found):
            raise InstallFailed(f"the download's sha256 is {found}, not {_digest(recipe)}")
        with open(f"{job.prefix}/sha256", "w") as note:
            note.write(found)
        os.mkdir(f"{job.prefix}/bin")
        if extract := flag(recipe.options.get("extract")) is not False:
            file = decompress(file, runner)
        if not extract or not is_archive(file):
            os.chmod(file, 0o755)
            os.rename(file, f"{job.prefix}/bin/{binaries[0]}")
            return
        unpack(file, f"{job.prefix}/files", runner)
        paths = [f"{folder}/{name}" for folder, _, names in os.walk(f"{job.prefix}/files") for name in names]
        for binary in binaries:
            if named := [path for path in paths if os.path.basename(path) == binary and os.path.isfile(path)]:
                # A completion script, a manual page or another processor's build may have the same name.
                named.sort(key=lambda path: (not os.access(path, os.X_OK), f"/bin/{binary}" not in path, len(path)))
                best = next((path for path in named if not defect_of(path, lambda program: True)), named[0])
                os.chmod(best, 0o755)
                os.symlink(best, f"{job.prefix}/bin/{binary}")

    def version(self, job: Job, runner: Runner) -> str:
        with open(f"{job.prefix}/sha256") as note:
            return f"sha256:{note.read()}"


def _url(recipe: Recipe) -> str:
    return recipe.options.get("url", "")


def _digest(recipe: Recipe) -> str:
    return recipe.options.get("sha256", "").lower().removeprefix("sha256:")


@hookimpl
def register_installers() -> list[Installer]:
    return [Download()]
