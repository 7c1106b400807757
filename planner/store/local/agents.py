"""What each agent last did. One small file for each fact, so that the hook needs no lock."""

from contextlib import suppress

from planner.store.project import Project, folder_name


class AgentFiles:
    def __init__(self, project: Project, name: str) -> None:
        self._project = project
        self._folder = project.local / "agents" / folder_name(name)
        self._name = name

    def _write(self, fact: str, text: str, mode: str = "w") -> None:
        if self._project.has_local_state:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                with open(self._folder / fact, mode, encoding="utf-8", errors="replace") as file:
                    file.write(text)

    def note_activity(self, role: str | None) -> None:
        self._write("active", f"{role or ''}\n{self._name}")

    def note_refusal(self) -> None:
        self._write("refusals", ".", "a")

    def note_briefing(self, role: str | None) -> None:
        self._write(f"briefed-{folder_name(role or '')}", "")

    def was_briefed(self, role: str) -> bool:
        return (self._folder / f"briefed-{folder_name(role)}").exists()

    @property
    def last_active(self) -> float:
        with suppress(OSError):
            return (self._folder / "active").stat().st_mtime
        return 0

    @property
    def refusals(self) -> int:
        with suppress(OSError):
            return (self._folder / "refusals").stat().st_size
        return 0


def known_agents(project: Project) -> dict[str, str | None]:
    """Each agent's name and last role."""
    found = (
        path.read_text("utf-8", "replace").partition("\n") for path in sorted(project.local.glob("agents/*/active"))
    )
    return {name: role or None for role, _, name in found if name}
