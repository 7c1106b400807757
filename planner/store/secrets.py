"""Hiding the secrets of this process's environment."""

import os

from planner.core.masking import mask, secrets_in


def masked(text: str) -> str:
    """The text without the values of secret variables. Call it before cutting a text: half a secret is not found."""
    return mask(text, secrets_in(os.environ))
