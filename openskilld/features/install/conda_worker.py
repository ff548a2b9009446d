"""
Makes one conda environment: `python -m ... PREFIX scripts|no-scripts SPEC...`.

It is a process of its own so that it gets an installer's environment, and can be ended at any moment.
Its caches go into the current folder.
"""

import asyncio
import os
import sys
from pathlib import Path
from typing import NoReturn

# Variables that it reads.
CHANNEL_URL = "OPENSKILLD_CHANNEL"  # not an argument, as a mirror's address can hold a token
ROOM = "OPENSKILLD_ROOM"  # the most bytes that it may take

UNPACKED = 3.5  # bytes on disk for each byte fetched; gh takes 3.3, Node 3.8, ffmpeg 4.2 and pandoc 7


async def _create(prefix: str, scripts: str, *specs: str) -> None:
    import rattler

    client = rattler.Client.default_client(max_retries=1)
    gateway = rattler.Gateway(cache_dir=Path("repodata"), client=client)
    machine = rattler.VirtualPackage.detect()
    wanted = [rattler.MatchSpec(spec, strict=False) for spec in specs]  # as conda itself reads `jq=1.8`
    records = await rattler.solve([os.environ[CHANNEL_URL]], wanted, gateway=gateway, virtual_packages=machine)
    size = int(UNPACKED * sum(record.size or 0 for record in records))
    print(f"Packages: {len(records)}, about {size / 2**20:,.0f} MB on disk", flush=True)
    if size > int(os.environ[ROOM]):
        _leave(1, f"too large: {size}")
    await rattler.install(
        records, prefix, Path("packages"), execute_link_scripts=scripts == "scripts", show_progress=False, client=client
    )


def _leave(status: int, message: str = "") -> NoReturn:
    """rattler's threads can abort the process if they are still busy while Python shuts down."""
    print(message, flush=True)
    os._exit(status)


if __name__ == "__main__":
    try:
        asyncio.run(_create(*sys.argv[1:]))
    except Exception as error:
        _leave(1, f"error: {' '.join(str(error).split())}")
    _leave(0)
