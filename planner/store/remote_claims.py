"""Claims in a git remote: one ref, moved by compare-and-swap."""

import json
import os

from planner.core.claims import StoredClaim
from planner.core.fields import Fields
from planner.errors import PlannerError
from planner.store.git import Git
from planner.store.project import Project, folder_name

_SECONDS = 10
_FILE = "claims.json"
_LOST_THE_RACE = ("stale info", "cannot lock ref", "failed to update ref", "incorrect old value")  # in git's words


class RemoteClaims:
    def __init__(self, project: Project, remote: str) -> None:
        self._project, self._git, self.name = project, Git(project), remote
        if remote not in os.fsdecode(self._git.require("remote")).split():
            raise PlannerError("unknown-remote", f"git has no remote '{remote}'.", "`git remote` lists them.")
        self._ref = f"refs/planner/claims/{folder_name(project.prefix)}"
        self._copy = f"refs/planner/remotes/{folder_name(remote)}/claims"
        self._seen = ""

    def read(self) -> list[StoredClaim]:
        """Fetch the claims. A pattern is fetched, so that a ref which nobody has made yet is no error."""
        refspec = f"+refs/planner/claims/*:{self._copy}/*"
        self._run_with_remote(
            "fetch",
            "--quiet",
            "--no-tags",
            "--prune",
            "--no-write-fetch-head",
            "--no-auto-gc",
            "--recurse-submodules=no",
            self.name,
            refspec,
        )
        copy = f"{self._copy}/{folder_name(self._project.prefix)}"
        self._seen = self._git.line_or_empty("rev-parse", "--verify", "--quiet", copy)
        if not self._seen:
            return []
        try:
            stored = json.loads(self._git.require("cat-file", "blob", f"{self._seen}:{_FILE}"))
            return Fields({"claims": stored}).each("claims", StoredClaim.from_json)
        except ValueError:
            message = f"{self._ref} in {self.name} does not hold claims."
            raise PlannerError("invalid-claims", message, f"Delete it: git push {self.name} :{self._ref}") from None

    def swap(self, claims: list[StoredClaim]) -> bool:
        """Push these claims in place of those that were read. False if somebody else has moved the ref since."""
        content = json.dumps([claim.to_json() for claim in claims]).encode()
        blob = self._git.line("hash-object", "-w", "--stdin", stdin=content)
        tree = self._git.line("mktree", stdin=f"100644 blob {blob}\t{_FILE}\n".encode())
        identity = ("-c", "user.name=planner", "-c", "user.email=planner@localhost")
        commit = self._git.line(*identity, "commit-tree", "--no-gpg-sign", "-m", "Claims", tree)
        return self._run_with_remote(
            "push",
            "--porcelain",
            "--no-verify",
            "--no-follow-tags",
            f"--force-with-lease={self._ref}:{self._seen}",
            self.name,
            f"{commit}:{self._ref}",
        )

    def _run_with_remote(self, *arguments: str) -> bool:
        """Run a command that reaches the remote. False if another clone moved the ref first."""
        try:
            done = self._git.run(*arguments, seconds=_SECONDS)
        except PlannerError as error:
            raise self._unreachable(error.message) from None
        if not done.returncode:
            return True
        said = os.fsdecode(done.stdout + done.stderr)
        if any(words in said for words in _LOST_THE_RACE):
            return False
        for line in said.splitlines():
            if line.startswith(("fatal", "error", "!", "ssh")):
                raise self._unreachable(line)
        raise self._unreachable(said.strip())

    def _unreachable(self, cause: str) -> PlannerError:
        hint = "Nothing was claimed. Check the connection and your right to push."
        return PlannerError("remote-unreachable", f"Cannot keep claims in {self.name}: {cause}", hint)
