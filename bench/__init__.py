"""Measurements of speed and memory. Run them on a quiet machine: `make bench`, or `make bench ARGS=steering`."""
