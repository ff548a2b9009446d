"""Runs each script that the host sends over a virtio port, and answers with its status and output."""

import json
import os
import subprocess
import tempfile
import time

PORT = "/dev/virtio-ports/shell"

while not os.path.exists(PORT):
    time.sleep(0.2)
descriptor = os.open(PORT, os.O_RDWR)
with open(descriptor, "rb") as requests, open(descriptor, "w", closefd=False) as replies:
    print(json.dumps([0, "ready"]), file=replies, flush=True)
    for line in requests:
        # Not a pipe: what a script leaves running would hold it open.
        with tempfile.TemporaryFile() as output:
            command = ["bash", "-ec", json.loads(line)]
            status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
            output.seek(0)
            print(json.dumps([status, output.read().decode(errors="replace")]), file=replies, flush=True)
