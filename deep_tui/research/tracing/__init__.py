"""Checking a finished text that was written elsewhere: a user's document, or a hosted job's report."""
