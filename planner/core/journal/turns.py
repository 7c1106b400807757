"""What the journal keeps of an agent's turn in a run."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from planner.core.fields import Fields, Json, without_empty


class RecordedTurn(NamedTuple):
    """The record that begins an attempt has the first four fields, and the one that ends it has all."""

    run: str = ""  # the id of the run's report
    agent: str = ""  # builder or fallback
    host: str = ""  # empty for a command of the user's
    log: str = ""  # the name of its folder of output, in the local state
    last_words: str = ""
    denied: Sequence[str] = ()
    kept: str = ""  # the ref that holds work which did not land
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "RecordedTurn":
        fields = Fields(value)
        return cls(
            run=fields.text("run"),
            agent=fields.text("agent"),
            host=fields.text("host"),
            log=fields.text("log"),
            last_words=fields.text("last_words"),
            denied=fields.texts("denied"),
            kept=fields.text("kept"),
            unknown=fields.unknown,
        )

    def to_json(self) -> Json:
        known = self._asdict()
        del known["unknown"]
        return {**without_empty(known), **self.unknown}
