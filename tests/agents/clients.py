"""The real clients, each set up under a scratch home folder to talk to the stand-in model API."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from model_api import text_of
from scratch import COMMAND, wait_for, write

PROGRAMS = Path(os.environ.get("AGENT_CLIENTS", ""), "node_modules/.bin")


class Client:
    """`load` and `shell` give the tool call by which a model would load a skill or run a command."""

    typed = "/"  # what the user types before a skill's name
    launch = None  # the call of its own tool for skills

    def __init__(self, user, api):
        self.user, self.api = user, api
        for program in ("node", "rg"):
            (user.bin / program).symlink_to(shutil.which(program))
        (user.bin / "openskilld").symlink_to(COMMAND)
        (user.folder / "tmp").mkdir()
        user.env |= {"PATH": f"{user.env['PATH']}:{PROGRAMS}", "TMPDIR": str(user.folder / "tmp"), "LANG": "C.UTF-8"}
        subprocess.run(["git", "init", "-q"], cwd=user.workspace, env=user.env, check=True)
        user.env |= self.set_up()

    def connect(self):
        self.user.run("connect", self.agent)

    def say(self, message, *script, resume=False):
        """The text of each request that one run sends."""
        result = self.run(message, *script, resume=resume)
        assert result.returncode == 0 and self.api.requests and not self.api.script, result.stdout + result.stderr
        return [text_of(request) for request in self.api.requests]

    def run(self, message, *script, resume=False):
        self.api.script[:], self.api.requests[:] = script, []
        options = {"cwd": self.user.workspace, "env": self.user.env, "stdin": subprocess.DEVNULL, "timeout": 240}
        return subprocess.run(self.command(message, resume), capture_output=True, text=True, **options)

    def type(self, name, arguments=""):
        """All that the user and the model see of a typed command."""
        result = self.run(f"{self.typed}{name} {arguments}".rstrip())
        return f"{result.stdout}{result.stderr}", text_of(self.api.requests)


class ClaudeCode(Client):
    agent = "claude"

    def set_up(self):
        quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"]
        settings = {"permissions": {"defaultMode": "default", "allow": ["Bash(openskilld exec *)"]}}
        write(self.user.home / ".claude/settings.json", json.dumps(settings))
        api = {"ANTHROPIC_BASE_URL": self.api.url, "ANTHROPIC_API_KEY": "made-up"}
        return api | dict.fromkeys(quiet, "1") | {"CLAUDE_CODE_TMPDIR": self.user.env["TMPDIR"]}

    def command(self, message, resume):
        return ["claude", "-p", message, *["--continue"] * resume]

    def load(self, name, path):
        return "Read", {"file_path": path}

    def launch(self, name):
        return "Skill", {"skill": name}

    def shell(self, command):
        return "Bash", {"command": command}

    def delegate(self, task, fork):
        kind = "fork" if fork else "general-purpose"
        return [("Agent", {"description": "a task", "prompt": task, "subagent_type": kind, "run_in_background": False})]


class AgentSdk(ClaudeCode):
    PROGRAM = """
import asyncio, sys
sys.path.insert(0, sys.argv[1])
from claude_agent_sdk import ClaudeAgentOptions, query

async def main():
    options = ClaudeAgentOptions(setting_sources=["user", "project"], continue_conversation=sys.argv[3] == "True")
    async for message in query(prompt=sys.argv[2], options=options):
        print(getattr(message, "result", ""))

asyncio.run(main())
"""

    def command(self, message, resume):
        return [sys.executable, "-c", self.PROGRAM, str(PROGRAMS.parent.parent / "sdk"), message, str(resume)]


class Codex(Client):
    agent = "codex"
    typed = "$"

    def set_up(self):
        self.config = write(
            self.user.home / ".codex/config.toml",
            'model_provider = "mock"\ncheck_for_update_on_startup = false\n'
            "analytics.enabled = false\nfeedback.enabled = false\n\n[features]\nplugins = false\napps = false\n\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{self.api.url}/v1"\n'
            'env_key = "MOCK_KEY"\nwire_api = "responses"\n',
        )
        return {"MOCK_KEY": "made-up"}

    def connect(self):
        super().connect()
        self.approve_hooks()
        super().connect()

    def approve_hooks(self):
        """What a user does under /hooks, with the keys and hashes that Codex itself reports."""
        calls = [
            {"id": 0, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"id": 1, "method": "hooks/list", "params": {"cwds": [str(self.user.workspace)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["codex", "app-server"], env=self.user.env, cwd=self.user.workspace, **pipes) as server:
            for call in calls:
                print(json.dumps(call), file=server.stdin, flush=True)
                reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == call["id"])
        with open(self.config, "a") as config:
            for hook in reply["result"]["data"][0]["hooks"]:
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def command(self, message, resume):
        return ["codex", "exec", *["resume", "--last"] * resume, message]

    def load(self, name, path):
        return self.shell(f"cat {path}")

    def shell(self, command):
        return "exec", f"text(await tools.exec_command({json.dumps({'cmd': command, 'login': False})}))"

    def delegate(self, task, fork):
        spawn = {"task_name": "task", "message": task, "fork_turns": "all" if fork else "none"}
        wait = "collaboration.wait_agent", {"timeout_ms": 10_000}
        return [("collaboration.spawn_agent", spawn), wait, wait]  # the subagent may be the one to take a wait


class GeminiCli(Client):
    agent = "gemini"

    def set_up(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"allowed": ["run_shell_command"]},
        }
        write(self.user.home / ".gemini/settings.json", json.dumps(settings, indent=2))
        switches = dict.fromkeys(["GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_NO_RELAUNCH"], "true")
        return switches | {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": self.api.url}

    def command(self, message, resume):
        return ["gemini", "-m", "gemini-2.5-pro", "-p", message, *["--resume", "latest"] * resume]

    def load(self, name, path):
        return "mcp_openskilld_load_skill", {"name": name}

    def shell(self, command):
        return "run_shell_command", {"command": command}


class OpenCode(Client):
    agent = "opencode"

    def set_up(self):
        options = {"baseURL": f"{self.api.url}/v1", "apiKey": "made-up"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
        settings = {"model": "mock/mock", "provider": {"mock": provider}}
        write(self.user.home / ".config/opencode/opencode.json", json.dumps(settings))
        quiet = [
            f"OPENCODE_DISABLE_{what}" for what in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        ]
        return dict.fromkeys(quiet, "1") | {"npm_config_offline": "true"}

    def command(self, message, resume):
        words = ["--command", *message[1:].split()] if message.startswith("/") else [message]
        return ["opencode", "run", *["--continue"] * resume, *words]

    def launch(self, name):
        return "skill", {"name": name}

    def load(self, name, path):
        return "load_skill", {"name": name}

    def shell(self, command):
        return "bash", {"command": command, "description": "a command"}

    def delegate(self, task, fork):
        return [("task", {"description": "a task", "prompt": task, "subagent_type": "general"})]


class CopilotCli(Client):
    agent = "copilot"

    def set_up(self):
        quiet = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        return quiet | {"COPILOT_MODEL": "gpt-4.1", "COPILOT_PROVIDER_BASE_URL": f"{self.api.url}/v1"}

    def command(self, message, resume):
        return [
            "copilot",
            "--allow-tool",
            "shell",
            "--add-dir",
            str(self.scripts),
            "-p",
            message,
            *["--continue"] * resume,
        ]

    @property
    def scripts(self):
        """It asks before a command names a path outside the project, which only its user can allow."""
        (folder := self.user.personal).mkdir(parents=True, exist_ok=True)
        return folder

    def load(self, name, path):
        return "view", {"path": path.replace("~", str(self.user.home))}

    def launch(self, name):
        return "skill", {"skill": name}

    def shell(self, command):
        return "bash", {"command": command, "description": "a command"}

    def delegate(self, task, fork):
        keys = {"name": "task", "description": "a task", "agent_type": "general-purpose", "mode": "sync"}
        return [("task", {"prompt": task, **keys})]


class Pi(Client):
    agent = "pi"
    typed = "/skill:"

    def set_up(self):
        write(self.user.home / ".pi/agent/models.json", json.dumps({"providers": self.providers()}))
        return {"PI_OFFLINE": "1"}

    def providers(self):
        keys = {"api": "openai-completions", "apiKey": "made-up", "models": [{"id": "m", "name": "m"}]}
        return {"mock": {"baseUrl": f"{self.api.url}/v1", **keys}}

    def command(self, message, resume):
        return ["pi", "--provider", "mock", "--model", "m", *["--continue"] * resume, "-p", message]

    def load(self, name, path):
        return "read", {"path": path}

    def shell(self, command):
        return "bash", {"command": command}


class OpenClaw(Pi):
    agent = "openclaw"
    typed = "/"

    def set_up(self):
        defaults = {"model": {"primary": "mock/m"}, "workspace": str(self.user.workspace), "skipBootstrap": True}
        models = json.dumps({"providers": self.providers()})
        gateway = "{mode: 'local', bind: 'loopback', port: 18999, auth: {mode: 'token', token: 'made-up'}}"
        logging = json.dumps({"file": str(self.user.folder / "openclaw.log")})
        agents = json.dumps({"defaults": defaults})
        config = f"{{\n  models: {models},\n  agents: {agents},\n  gateway: {gateway},\n  logging: {logging},\n}}\n"
        write(self.user.home / ".openclaw/openclaw.json", config)
        self.session, self.where = 0, ["--local"]
        return {}

    @contextlib.contextmanager
    def gateway(self):
        log = self.user.folder / "gateway.log"
        with open(log, "w") as file:
            options = {"env": self.user.env, "stdout": file, "stderr": file, "start_new_session": True}
            gateway = subprocess.Popen(["openclaw", "gateway"], **options)
        try:
            wait_for(lambda: "[gateway] ready" in log.read_text(), 240, "the gateway")
            self.where = []
            yield
        finally:
            os.killpg(gateway.pid, signal.SIGTERM)
            gateway.wait()

    def command(self, message, resume):
        self.session += not resume
        return ["openclaw", "agent", *self.where, "--session-id", f"session-{self.session}", "--message", message]

    def shell(self, command):
        return "exec", {"command": command, "yieldMs": 120_000}

    def delegate(self, task, fork):
        return [("tool_call", {"id": "sessions_spawn", "args": {"task": task}})]


CLIENTS = [ClaudeCode, AgentSdk, Codex, GeminiCli, OpenCode, CopilotCli, Pi, OpenClaw]
