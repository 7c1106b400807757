"""One function for each user action. Each returns a typed result and never prints."""
