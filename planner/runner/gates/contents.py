"""All that the work changes may be committed, and can be."""

from planner.core.first_few import listing
from planner.runner.attempt import Attempt
from planner.runner.checkout.base import Candidate
from planner.runner.outcomes import AttemptFailed, TryAgain

_TO_REMOVE = "Delete it, or add it to .gitignore. If it must be committed, a person names it in `allow_files`."
_TO_REVEAL = (
    "Work that leaves such a file is not proved. If the work needs it, change .gitignore (`git add -f` is undone) or "
    "make the change in a file that git tracks. If not, take it back."
)


def contents_may_be_committed(attempt: Attempt) -> None:
    run, candidate = attempt.job.run, attempt.candidate
    require_nothing_refused(candidate)
    if not candidate.hidden:
        return
    hidden, said = {file.name for file in candidate.hidden}, hidden_in_words(candidate)
    if not hidden <= attempt.checkout.hidden_files_told:
        attempt.checkout.hidden_files_told.update(hidden)
        raise TryAgain(f"no commit can hold {said}", f"No commit can hold {said}. {_TO_REVEAL}")
    if run.settings.require_proof:
        raise AttemptFailed(f"The settings require proof, and no commit can hold {said}.\n{_TO_REVEAL}")
    if not candidate.files:
        raise AttemptFailed(f"The agent changed no code but {said}.\n{_TO_REVEAL}")


def require_nothing_refused(candidate: Candidate) -> None:
    if refused := [f"{name} {why}" for name, why in candidate.refused.items()]:
        raise AttemptFailed(f"This cannot be committed: {listing(refused, 10)}.\n{_TO_REMOVE}")


def hidden_in_words(candidate: Candidate) -> str:
    return listing([f"{file.name} ({file.cause})" for file in candidate.hidden], 10)
