"""Finding, fetching, reading and ranking text."""
