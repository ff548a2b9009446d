"""Unpacks a tar or zip archive so that nothing lands outside its folder, within limits of size and number."""

import bz2
import gzip
import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from msgspec import Struct

from openskilld.base.places import within
from openskilld.features.install.installer import BuildRunner, InstallFailed

MAX_BYTES = 1024 * 2**20
MAX_ENTRIES = 50_000
_COMPRESSIONS = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}


class _ArchiveEntry(Struct, frozen=True):
    name: str
    size: int = 0
    mode: int = 0
    content: IO[bytes] | None = None  # for a file
    target: str = ""  # for a link


def is_archive(path: str) -> bool:
    return _is_zip(path) or tarfile.is_tarfile(path)


def decompress(path: str, runner: BuildRunner) -> str:
    """The path of what a single compressed file holds; `path` itself for any other file."""
    with open(path, "rb") as file:
        head = file.read(6)
    module = next((module for start, module in _COMPRESSIONS.items() if head.startswith(start)), None)
    if module is None or tarfile.is_tarfile(path):
        return path
    try:
        with module.open(path) as content, open(f"{path}.plain", "wb") as plain:
            while chunk := content.read(2**20):
                runner.check()
                runner.reserve(size := plain.tell() + len(chunk))
                if size > MAX_BYTES:
                    raise InstallFailed(f"the download holds more than {MAX_BYTES // 2**20} MB")
                plain.write(chunk)
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise InstallFailed(f"the download is damaged: {error}") from error
    return f"{path}.plain"


def unpack(archive: str, folder: str, runner: BuildRunner) -> None:
    os.makedirs(folder)
    folder, links, size = os.path.realpath(folder), {}, 0
    try:
        for count, member in enumerate(_zip_members(archive) if _is_zip(archive) else _tar_members(archive)):
            runner.check()
            path = os.path.normpath(os.path.join(folder, member.name))
            if not within(path, folder):
                raise InstallFailed(f"the archive holds {member.name!r}, which would land outside its folder")
            if (size := size + member.size) > MAX_BYTES or count >= MAX_ENTRIES:
                raise InstallFailed(f"the archive holds more than {MAX_BYTES // 2**20} MB or {MAX_ENTRIES:,} entries")
            runner.reserve(size)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if member.target:
                links[path] = member.target
            elif member.content:
                with open(path, "wb") as file:
                    shutil.copyfileobj(member.content, file)
                os.chmod(path, 0o755 if member.mode & 0o111 else 0o644)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise InstallFailed(f"the archive is damaged: {error}") from error
    # Links come last, when every folder is real, so nothing is ever written through one.
    for path, target in links.items():
        os.symlink(target, path)
    for path in links:
        if not within(os.path.realpath(path), folder):
            raise InstallFailed(f"the archive's link {os.path.relpath(path, folder)!r} points outside its folder")


def _is_zip(path: str) -> bool:
    # `zipfile.is_zipfile` also accepts a program with an archive at its end.
    with open(path, "rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _tar_members(path: str) -> Iterator[_ArchiveEntry]:
    with tarfile.open(path) as archive:
        for each in archive:
            if each.isreg():
                yield _ArchiveEntry(each.name, each.size, each.mode, archive.extractfile(each))
            elif each.islnk():
                yield _ArchiveEntry(each.name, target=os.path.relpath(each.linkname, os.path.dirname(each.name) or "."))
            else:
                yield _ArchiveEntry(each.name, target=each.linkname if each.issym() else "")


def _zip_members(path: str) -> Iterator[_ArchiveEntry]:
    with zipfile.ZipFile(path) as archive:
        for each in archive.infolist():
            mode = each.external_attr >> 16
            with archive.open(each) as content:
                if stat.S_ISLNK(mode):
                    yield _ArchiveEntry(each.filename, target=os.fsdecode(content.read(4096)))
                else:
                    yield _ArchiveEntry(each.filename, each.file_size, mode, None if each.is_dir() else content)
