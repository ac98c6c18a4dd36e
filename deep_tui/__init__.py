"""A deep-research workstation for the terminal."""
