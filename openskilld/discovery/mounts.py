"""Which file systems a folder and all below it lie on, and whether inotify sees every change to them."""

import os
import re
from collections.abc import Sequence

from msgspec import Struct

from openskilld.base.places import within

# A network or FUSE file system can change with no call on this machine, and so with no event.
_LOCAL = frozenset(("ext2", "ext3", "ext4", "xfs", "btrfs", "bcachefs", "f2fs", "zfs", "tmpfs", "overlay"))
_ESCAPE = re.compile(rb"\\([0-7]{3})")


class Mount(Struct, frozen=True):
    number: int
    folder: str
    is_local: bool


def read_mounts(mountinfo: bytes) -> list[Mount]:
    """From the text of /proc/self/mountinfo."""
    mounts = []
    for line in mountinfo.split(b"\n")[:-1]:
        fields = line.split(b" ")
        folder = os.fsdecode(_ESCAPE.sub(lambda octal: bytes([int(octal[1], 8)]), fields[4]))
        mounts.append(Mount(int(fields[0]), folder, fields[fields.index(b"-") + 1].decode("latin-1") in _LOCAL))
    return mounts


def mounts_of(real_path: str, mounts: Sequence[Mount]) -> tuple[Mount, ...]:
    """The one that holds the folder, and those below it. A later mount covers an earlier one at or below its place."""
    above = [mount for mount in mounts if within(real_path, mount.folder)]
    below = [mount for mount in mounts if within(mount.folder, real_path)]
    deepest = max((len(mount.folder) for mount in above), default=0)
    first = next((index for index, mount in enumerate(above) if len(mount.folder) == deepest), 0)
    return tuple(dict.fromkeys((*above[first:], *below)))
