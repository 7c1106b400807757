"""The agent hosts. Each has a file here, named as in HOSTS, whose `HOST` fills the protocol in base.py.

The hook and every command import this file, so it loads a host only when one is asked for.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planner.hosts.base import Host

HOSTS = ("claude", "codex", "gemini", "cursor", "opencode", "copilot")
NO_BRIEF = "PLANNER_NO_BRIEF"  # set for a reviewer, whom the start hook must not tell what builders have noted


def host_named(name: str) -> "Host":
    host: Host = __import__(f"planner.hosts.{name}", fromlist=["HOST"]).HOST
    return host


def steers_agents(path: str) -> bool:
    """Whether some host reads this file as its instructions or settings."""
    for host in map(host_named, HOSTS):
        own = host.steering_paths or [host.hook_file.partition("/")[0]]
        for name in (*own, host.instruction_file, host.server_file, host.skills_folder):
            if f"/{name}/" in f"/{path}/":
                return True
    return False
