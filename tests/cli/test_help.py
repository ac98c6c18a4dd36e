import shlex

import pytest

from deep_tui.cli import commands
from deep_tui.export.catalogue import FORMATS


def test_the_overview_gives_every_command_a_whole_line(cli):
    lines = [" ".join(line.split()) for line in cli("--help").stdout.splitlines()]
    assert [name for name, each in commands.commands.items() if f"{name} {each.short_help}" not in lines] == []


@pytest.mark.parametrize("name", [name for name, command in commands.commands.items() if command.examples])
def test_an_example_is_a_valid_command_line(name):
    for example in (command := commands.commands[name]).examples:
        first, *arguments = shlex.split(example)
        assert first == name and command.make_context(name, arguments).params


def test_a_flag_of_no_use_is_accepted_but_not_listed(cli):
    assert "--review" in cli("run", "--help").stdout and "--review" not in cli("ask", "--help").stdout
    assert "There is no session" in cli("ask", "5a3b", "why?", "--review").stderr


def test_every_format_is_named(cli):
    assert [name for name in FORMATS if f"--{name}" not in cli("export", "--help").stdout] == []
