"""What a host's own settings say about running this project's hooks. planner reads them, and never writes them."""

import os
import re
from pathlib import Path
from typing import Any

from planner.hosts.settings import read_host_file, table_in
from planner.services.installing.hosts import HOOK_FILES
from planner.store.project import Project

WHEN_OFF = {
    "claude": "Claude Code loads no hook if it is started in a subfolder, or if you do not trust this folder.",
    "codex": "Codex skips the hook, and says nothing, until you trust the project and then the hook in /hooks.",
    "gemini": "Gemini CLI loads no hook in a subfolder, in a folder that you do not trust, or with --skip-trust.",
    "cursor": "Cursor runs hooks only in a workspace that you trust.",
}


def why_untrusted(host: str, project: Project) -> list[str]:
    """It keeps both the hooks and the MCP server off."""
    if host == "codex":
        trusted = table_in(_codex_settings(), "projects")
        homes = [project.root, project.top.root, *([project.repository.common.parent] if project.repository else [])]
        if not any(table_in(trusted, str(home)).get("trust_level") == "trusted" for home in homes):
            return ["Codex does not trust this project. Start it here and agree, or give it --trust."]
    if host == "gemini" and not _gemini_trusts(project.root):
        return [
            "Gemini CLI does not trust this folder. Start it here and agree, or set GEMINI_CLI_TRUST_WORKSPACE=true."
        ]
    return []


def why_hooks_are_off(host: str, project: Project, event: str) -> list[str]:
    root = project.root
    if host == "claude":
        home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        files = [root / ".claude/settings.local.json", root / HOOK_FILES[host], home / "settings.json"]
        return _switched_off(files, "disableAllHooks", off=True)
    if host == "gemini":
        return _switched_off(
            [root / HOOK_FILES[host], _gemini_home() / "settings.json"], "hooksConfig.enabled", off=False
        )
    if host == "codex":
        files = [root / ".codex/config.toml", _codex_home() / "config.toml"]
        return _switched_off(files, "features.hooks", off=False) or _unreviewed_in_codex(root, event)
    return []


def _switched_off(files: list[Path], key: str, *, off: bool) -> list[str]:
    """The first file that has the setting decides."""
    *tables, name = key.split(".")
    for path in files:
        if (value := table_in(read_host_file(path), *tables).get(name)) is not None:
            return [f"{key} in {path} turns all hooks off."] if value is off else []
    return []


def _unreviewed_in_codex(root: Path, event: str) -> list[str]:
    """Whether the hook has changed since it was trusted is known only to Codex."""
    key = f"{root / HOOK_FILES['codex']}:{re.sub('(?<=[a-z])(?=[A-Z])', '_', event).lower()}:"
    states = table_in(_codex_settings(), "hooks", "state")
    reviews = [table_in(states, name) for name in states if name.startswith(key)]
    if any(review.get("trusted_hash") and review.get("enabled", True) for review in reviews):
        return []
    return ["Codex skips this hook until you trust it in /hooks, or give --dangerously-bypass-hook-trust."]


def _gemini_trusts(root: Path) -> bool:
    settings = table_in(read_host_file(_gemini_home() / "settings.json"), "security", "folderTrust")
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true" or settings.get("enabled") is False:
        return True
    listed = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or _gemini_home() / "trustedFolders.json"
    rules = {
        Path(folder).parent if rule == "TRUST_PARENT" else Path(folder): rule
        for folder, rule in read_host_file(Path(listed)).items()
    }
    return next((rules[folder] != "DO_NOT_TRUST" for folder in (root, *root.parents) if folder in rules), False)


def _gemini_home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


def _codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _codex_settings() -> dict[str, Any]:
    return read_host_file(_codex_home() / "config.toml")
