"""The HTML page. Each module works out one part of it, and the templates draw them."""
