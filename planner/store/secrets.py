"""Hiding the secrets of this process's environment."""

import os
from collections.abc import Callable
from functools import partial

from planner.core.secrets import mask, secrets_in


def masked(text: str) -> str:
    """The text without the values of secret variables. Call it before cutting a text: half a secret is not found."""
    return masker()(text)


def masker() -> Callable[[str], str]:
    """`masked` for many texts, which reads the environment only once."""
    return partial(mask, secrets=secrets_in(os.environ))
