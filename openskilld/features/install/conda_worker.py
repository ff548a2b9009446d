"""
Makes one conda environment: `python -m ... CHANNEL PREFIX CACHE scripts|no-scripts SPEC...`.

It is a process of its own so that it gets an installer's environment, and can be ended at any moment.
"""

import asyncio
import os
import sys
from pathlib import Path

ROOM = "OPENSKILLD_ROOM"  # the variable that holds the most bytes that it may take
UNPACKED = 3  # bytes on disk for each byte fetched; Go, Node and Python take 4 to 5, so this errs low


async def _create(channel: str, prefix: str, cache: str, scripts: str, *specs: str) -> None:
    import rattler

    client = rattler.Client.default_client(max_retries=1)
    gateway = rattler.Gateway(cache_dir=Path("repodata"), client=client)
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve([channel], specs, gateway=gateway, virtual_packages=machine)
    size = UNPACKED * sum(record.size or 0 for record in records)
    print(f"Solved: {len(records)} packages, about {size} bytes on disk", flush=True)
    if size > int(os.environ[ROOM]):
        sys.exit(1)
    await rattler.install(
        records, prefix, Path(cache), execute_link_scripts=scripts == "scripts", show_progress=False, client=client
    )


if __name__ == "__main__":
    try:
        asyncio.run(_create(*sys.argv[1:]))
    except Exception as error:
        sys.exit(f"error: {' '.join(str(error).split())}")
