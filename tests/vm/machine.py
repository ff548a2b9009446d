"""The virtual machine: QEMU under software emulation, with one processor and no network device."""

import json
import shlex
import socket
import subprocess
import tempfile
import time
from pathlib import Path


class Machine:
    def __init__(self, cache):
        self._cache = Path(cache)

    def boot(self):
        boot, serial = self._cache / "base/boot", self._cache / "console.log"
        with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"{folder}/shell")
            listener.listen()
            listener.settimeout(60)
            command = f"""qemu-system-x86_64 -accel tcg -cpu max -smp 1 -m 3072 -nic none -display none -no-reboot
                -device virtio-rng-pci -device virtio-serial -device virtserialport,chardev=shell,name=shell
                -chardev socket,id=shell,path={folder}/shell""".split()
            command += ["-kernel", *boot.glob("vmlinuz-*"), "-initrd", *boot.glob("initrd.img-*")]
            command += ["-append", "root=/dev/vda rw console=ttyS0 mitigations=off quiet", "-serial", f"file:{serial}"]
            command += ["-drive", f"file={self._cache}/disk.img,format=raw,if=virtio,cache=unsafe"]
            self._qemu = subprocess.Popen(command, stdin=subprocess.DEVNULL)
            port = listener.accept()[0]
        port.settimeout(900)
        self._port = port.makefile("rw")
        port.close()
        assert json.loads(self._port.readline()) == [0, "ready"]
        self.run("systemctl is-system-running --wait", code=None)

    def reboot(self):
        self.run("systemd-run --quiet --on-active=1 --timer-property=AccuracySec=1 systemctl poweroff")
        self._qemu.wait(300)
        self.stop()
        self.boot()

    def stop(self):
        self._qemu.kill()
        self._qemu.wait()
        self._port.close()

    def run(self, script, code=0):
        """As root, outside any login session. Gives the output, and checks the status unless `code` is None."""
        print(json.dumps(script), file=self._port, flush=True)
        status, output = json.loads(self._port.readline())
        assert code in (None, status), f"{script}\nexited with {status}:\n{output}"
        return output.strip()

    def login(self, user, script, code=0):
        """In a real login session, which lasts until the machine stops."""
        return self.run(shlex.join(["ssh", f"{user}@localhost", shlex.join(["bash", "-lec", script])]), code)

    def wait_for(self, condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, self.run("journalctl --no-pager -n 40 -t openskilld -t systemd")
            time.sleep(4)
        return value
