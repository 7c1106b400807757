"""A person's stashes and ignored files, which no commit protects. Their list is on disk, in case of a kill."""

import filecmp
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from planner.core.file_kinds import is_made_by_tools
from planner.core.first_few import listing
from planner.store.git_stashes import Stash, list_stashes, put_back_stashes
from planner.store.local.outputs import new_output_folder
from planner.store.local.run_file import is_agent_of_a_run
from planner.store.local.state import read_state, write_state
from planner.store.working_tree import WorkingTree, is_within, signature

_LARGEST_COPY, _ALL_COPIES = 2**20, 2**28  # in bytes
_SMALLEST_ON_DISK = 4096


class PersonalFiles:
    def __init__(self, root: WorkingTree, warn: Callable[[str], None]) -> None:
        self._root, self._warn = root, warn
        self._folder = root.project.worktree_state / "belongings"
        self._copies, self._list = self._folder / "copies", self._folder / "list.json"
        self._files: dict[str, str | None] = {}  # with their signatures
        self.stashes: list[Stash] = []
        self.taken_stashes: list[Stash] = []  # each time that one had to be put back

    def note_files(self) -> None:
        """Lists the ignored files, and copies those that are small, the ones nearest the root first."""
        self.forget()
        self._folder.mkdir(mode=0o700, parents=True)
        names_in, room = self._root.lister(), _ALL_COPIES
        self._root.spared.update(self._root.ignored())
        for name in sorted(self._root.spared, key=lambda name: (name.count("/"), name)):
            if not is_made_by_tools(name, names_in) and not self._root.reports.matches(name):
                self._files[name] = signature(self._root.top / name)
                if room > 0:
                    room -= self._copy(name)
        self._save()

    def let_go_of_changed_files(self) -> None:
        """Stops guarding the files that have changed, since what the project's own checks write is no person's."""
        self._files = {name: then for name, then in self._files.items() if signature(self._root.top / name) == then}
        self._save()

    def note_stashes(self) -> None:
        """Adds the stashes that a person has made since the last call."""
        present = [stash for stash in list_stashes(self._root.git) if not is_agent_of_a_run(stash.maker)]
        if new := [stash for stash in present if stash not in self.stashes]:
            self.stashes += new
            self._save()

    def files_within(self, paths: Collection[str]) -> list[str]:
        """The person's files at or under these paths, whether or not they are there just now."""
        return [name for name in self._files if is_within(name, paths)]

    def put_back(self) -> list[str]:
        """Puts back what has gone, and returns the files of which there is no copy."""
        if self.stashes:
            self._put_back_stashes()
        return self._put_back_files()

    def put_back_or_warn(self) -> None:
        if lost := self.put_back():
            self._warn(loss_in_words(lost))

    def _put_back_stashes(self) -> None:
        if taken := put_back_stashes(self._root.git, self.stashes):
            self.taken_stashes += taken
            messages = [stash.message for stash in taken]
            self._warn(f"A stash was popped or dropped, and is back: {listing(messages, 3)}.")

    def _put_back_files(self) -> list[str]:
        now = {name: signature(self._root.top / name) for name in self._files}
        if now == self._files:
            return []
        changed = [name for name in now if now[name] != self._files[name]]
        deleted = [name for name in changed if not now[name] or self._obstacle(name)]
        self._save_earlier_text([name for name in changed if name not in deleted])
        lost = [name for name in deleted if not self._restore(name)]
        if restored := [name for name in deleted if name not in lost]:
            self._warn(f"Git ignores {listing(restored, 5)}. That was deleted during the run, and has been put back.")
        # The folder is not read again: another agent may have deleted more since, and that must still be noticed.
        now.update((name, signature(self._copies / name)) for name in restored)
        self._files = {name: found for name, found in now.items() if name not in lost}
        self._save()
        return lost

    def _save_earlier_text(self, rewritten: list[str]) -> None:
        """Saves the copies of these files. The files stay as they are, since the person may have rewritten them."""
        saved, folder = [], new_output_folder(self._root.project, "earlier")
        for name in rewritten:
            copy = self._copies / name
            with suppress(OSError):
                if not signature(copy):
                    self._warn(f"{name} was rewritten during the run. It is too large for planner to have a copy.")
                elif not filecmp.cmp(copy, self._root.top / name, shallow=False):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    copy.replace(folder / name)
                    saved.append(name)
            self._copy(name)
        if saved:
            where = self._root.project.disk.display_path(folder)
            self._warn(
                f"Git ignores {listing(saved, 5)}. That was rewritten during the run; the earlier text is in {where}."
            )

    def _copy(self, name: str) -> int:
        """Copies a file if it is small, and returns how much of the disk that took."""
        with suppress(OSError):  # such as a socket, or a file that only its owner may read
            size = (self._root.top / name).lstat().st_size
            if size <= _LARGEST_COPY:
                (self._copies / name).parent.mkdir(parents=True, exist_ok=True)
                (self._copies / name).unlink(missing_ok=True)
                shutil.copy2(self._root.top / name, self._copies / name, follow_symlinks=False)
                return max(size, _SMALLEST_ON_DISK)
        return 0

    def _restore(self, name: str) -> bool:
        if not signature(self._copies / name):
            return False
        if obstacle := self._obstacle(name):
            folder = new_output_folder(self._root.project, "in-the-way")
            self._root.move_out([obstacle], folder)
            where = self._root.project.disk.display_path(folder)
            self._warn(f"A new {obstacle} was in the way of {name}, and has been moved to {where}.")
        path = self._root.top / name
        with self._root.project.disk.failing("put back", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._copies / name, path, follow_symlinks=False)
        return True

    def _obstacle(self, name: str) -> str | None:
        """A folder where the file was, or a file or link where one of its folders was."""
        for parent in reversed(PurePosixPath(name).parents[:-1]):
            if (self._root.top / parent).is_symlink() or (self._root.top / parent).is_file():
                return str(parent)
        path = self._root.top / name
        if path.is_dir() and not path.is_symlink():
            return name
        return None

    def _save(self) -> None:
        with self._root.project.disk.failing("write", self._list):
            write_state(self._list, {"spared": list(self._root.spared), "files": self._files, "stashes": self.stashes})

    def load(self) -> None:
        """Reads the list that a killed run left."""
        stored = read_state(self._list)
        self._root.spared.update(stored.get("spared", ()))
        self._files = stored.get("files", {})
        self.stashes = [Stash(*fields) for fields in stored.get("stashes", ())]

    def forget(self) -> None:
        self._root.project.disk.delete(self._folder)


def possibly_personal(tree: WorkingTree, written: Iterable[str], check_outputs: Collection[str] = ()) -> list[str]:
    """Of the files written while checks ran, those that a person may have saved just then.

    The others are what tools make, and the `check_outputs` that these checks are known to write.
    """
    names_in = tree.lister()
    return [name for name in written if name not in check_outputs and not is_made_by_tools(name, names_in)]


def loss_in_words(lost: list[str]) -> str:
    return (
        f"Git ignores {listing(lost, 5)}. That was deleted during the run, and is too large for planner to have a copy."
    )
