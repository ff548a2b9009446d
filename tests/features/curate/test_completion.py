import os
import pty
import select
import shutil
import subprocess

import pytest
from scratch import COMMAND, gate, write

SHELLS = {"bash": (["--norc"], ":"), "zsh": (["-f"], "autoload -U compinit; compinit -u -D")}
TYPED = {
    "why kit:s\t": "why|kit:setup|",
    "why 'Big\t": "why|Big Report|",
    "secret set Big\\ R\t\t": "secret|set|Big Report|TOKEN|",
    "list --state=blo\t": "list|--state=blocked|",
    "why back\t": "why|back\\slash$(true)|",
}


def read_until(terminal, mark):
    screen = b""
    while mark not in screen:
        assert select.select([terminal], [], [], 60)[0], screen
        screen += os.read(terminal, 4096)
    return screen.decode()


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key_completes_names_with_colons_spaces_and_quotes(user, shell):
    for number, name in enumerate(("kit:setup", "Big Report", "back\\slash$(true)")):
        needs = gate(requires={"env": ["TOKEN"]})
        write(user.personal / f"{number}/SKILL.md", f"---\nname: '{name}'\ndescription: Odd.\n{needs}\n---\n")
    options, set_up = SHELLS[shell]
    command = [shutil.which(shell) or pytest.skip(f"{shell} is not installed"), *options, "-i"]
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(command, env=user.env, cwd=user.workspace, start_new_session=True, **streams)
    try:
        echo = "openskilld() { printf '%s|' \"$@\"; echo D''ONE; }"
        os.write(ours, f'{set_up}; eval "$({COMMAND} shellenv --shell {shell})"; {echo}; openskilld\n'.encode())
        read_until(ours, b"DONE")
        for typed, words in TYPED.items():
            os.write(ours, f"openskilld {typed}\n".encode())
            assert words in read_until(ours, b"DONE")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
