"""Which environment variables hold secrets, and hiding their values in a text."""

import re
from collections.abc import Collection, Iterator, Mapping

MASK = "***"
SHORTEST = 12  # a shorter value would turn up in ordinary text

# These patterns read a name in capitals, with `_` between its words.
_SECRET_NAME = (
    r"(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|(?<!MON)(?<!HOT)KEY)S?(?:_|$)"  # also as in PGPASSWORD
    r"|(?:^|_)(?:SECRET(?!AR)|PASSWORD)"
    r"|(?:^|_)(?:PASS|SSHPASS|CREDS|PAT)(?:_|$)"
    r"|_PWD$|(?:^|_)AUTH(?:ORIZATION)?$"
)
_NAME_OF_A_PLACE = r"_(?:PATH|FILE|DIR|DIRECTORY|FOLDER|SOCK|SOCKET)$"
_PASSWORD_IN_A_URL = r"://[^\s/:@]*:([^\s/@]+)@"
_NAME_OF_A_GIT_SETTING = "GIT_CONFIG_KEY"


def secrets_in(environment: Mapping[str, str]) -> set[str]:
    """The texts to mask: each secret value, in the forms in which output may hold it."""
    secrets: set[str] = set()
    for name, value in environment.items():
        if len(value) >= SHORTEST and _holds_a_secret(name, value):
            secrets.update(form for form in _forms_of(value) if len(form) >= SHORTEST and not form.isspace())
        if "@" in value:
            secrets.update(found for found in re.findall(_PASSWORD_IN_A_URL, value) if len(found) >= SHORTEST)
    return secrets


def mask(text: str, secrets: Collection[str]) -> str:
    """Replace each secret. Those that overlap become one mask, so that no part of either is left."""
    found = [secret for secret in secrets if secret in text]
    if not found:
        return text
    spans = sorted(span for secret in found for span in _spans_of(secret, text))
    parts, masked_up_to = [], 0
    for start, end in spans:
        if start >= masked_up_to:
            parts += [text[masked_up_to:start], MASK]
        masked_up_to = max(masked_up_to, end)
    return "".join([*parts, text[masked_up_to:]])


def _holds_a_secret(name: str, value: str) -> bool:
    words = "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).upper()
    if words == _NAME_OF_A_GIT_SETTING:
        return False
    if re.search(_NAME_OF_A_PLACE, words) and "\n" not in value:
        return False
    return bool(re.search(_SECRET_NAME, words))


def _forms_of(value: str) -> list[str]:
    """A value as a program may print it: with other line ends, or line by line, indented, prefixed or escaped."""
    lines = value.strip().splitlines()
    return [value, "\n".join(lines), "\r\n".join(lines), *(line.strip() for line in lines)]


def _spans_of(secret: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(secret)
    while start >= 0:
        yield start, start + len(secret)
        start = text.find(secret, start + 1)
