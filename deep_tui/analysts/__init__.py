"""The two analysts, a model and the built-in one, and the protocol they share."""
