"""The HTML page. Each module works out one part of it, and `templates/report.*` in the repository draw them."""
