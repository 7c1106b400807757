"""One fault that a check of the plan found."""

from dataclasses import dataclass
from typing import Literal


@dataclass
class Finding:
    code: str
    severity: Literal["error", "warning"]
    message: str
    hint: str
    session: str | None = None
    path: str | None = None
