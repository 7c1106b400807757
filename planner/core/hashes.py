"""SHA-256 for identity and seals, xxhash for fingerprints."""

import xxhash


def _sha256(data: bytes) -> str:
    import hashlib  # loading OpenSSL would be a tenth of the hook's time

    return hashlib.sha256(data).hexdigest()


def hash_text(text: str) -> str:
    """The hash in a session's name. `text` has LF line ends and no BOM."""
    return _sha256(text.encode())[:12]


def seal(data: bytes) -> str:
    """The SHA-256 of a file, the same whichever line ends a checkout gave it."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    return _sha256(data.removeprefix(b"\xef\xbb\xbf"))


def fingerprint(content: str | bytes) -> str:
    """A quick hash, for caches and comparisons."""
    if isinstance(content, str):
        content = content.encode(errors="surrogatepass")
    return xxhash.xxh3_64_hexdigest(content)
