"""Printing that a closed pipe or terminal can't turn into a failed run."""

import os
import sys

import click


def say(text: str, *, err: bool = True) -> None:
    try:
        click.echo(text, err=err)
    except OSError:
        # Later writes, and the flush at exit, would fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
