"""A package, so that the browser is closed after these tests. Its event loop would fail any that use asyncio."""
