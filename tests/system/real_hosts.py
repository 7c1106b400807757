"""Running a real host against the mock model, with no network, no real key and a scratch home.

Opt in with HOSTS_FOLDER, the node_modules/.bin of a scratch folder into which the hosts' npm packages were installed.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.system import mock_model

FOLDER = os.environ.get("HOSTS_FOLDER")
opt_in = pytest.mark.skipif(not FOLDER, reason="HOSTS_FOLDER names no copies of the hosts")
URL = f"http://127.0.0.1:{mock_model.PORT}"
CODEX_SETTINGS = f"""\
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true
[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
request_max_retries = 1
stream_max_retries = 1
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "maxAttempts": 2},
    "model": {"name": "gemini-2.5-pro"},
}
OPENCODE_SETTINGS = {
    "model": "mock/m",
    "autoupdate": False,
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "made-up"},
            "models": {"m": {}},
        }
    },
}


def isolated(project, script, *command, stdin="", trusts_all=True):
    home = project.root.parent / "home"
    project.write(home / ".codex" / "config.toml", CODEX_SETTINGS)
    project.write(home / ".gemini" / "settings.json", json.dumps(GEMINI_SETTINGS))
    project.write(home / ".config" / "opencode" / "opencode.json", json.dumps(OPENCODE_SETTINGS))
    project.write(home / ".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
    project.write(home / "script.json", json.dumps(script))
    tools = [Path(shutil.which(name)).parent for name in ("node", "git", "ip", "sh")]
    environment = {
        "PATH": os.pathsep.join(map(str, [FOLDER, Path(sys.executable).parent, *tools])),
        "HOME": str(home),
        "ANTHROPIC_BASE_URL": URL,
        "GOOGLE_GEMINI_BASE_URL": URL,
        "CLAUDE_CODE_MAX_RETRIES": "1",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_MODEL": "mock-model",
        "COPILOT_OFFLINE": "true",
        "OPENCODE_DISABLE_MODELS_FETCH": "true",
        "npm_config_offline": "true",  # or OpenCode tries for 70 s to fetch its plugins' package
        **dict.fromkeys(("ANTHROPIC_API_KEY", "MOCK_KEY", "GEMINI_API_KEY", "COPILOT_PROVIDER_API_KEY"), "made-up"),
        **dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"), "1"),
    }
    if trusts_all:
        environment["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    inside = [shutil.which("unshare"), "-n", sys.executable, mock_model.__file__, home / "script.json", *command]
    return subprocess.run(
        inside, cwd=project.root, env=environment, input=stdin, capture_output=True, text=True, timeout=300
    )


def planner(project, script, *arguments, flags=(), **options):
    done = isolated(project, script, "planner", *arguments, "--json", "--", *flags, **options)
    return json.loads(done.stdout)


def requests(project):
    return project.read("../home/requests.jsonl")
