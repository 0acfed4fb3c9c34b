import shlex

import pytest

from sparring import plugins

COMMANDS = plugins.names_in("sparring.cli.commands")


def test_every_command_is_under_a_job_with_its_whole_summary(cli):
    listed = "".join(cli("--help").out.partition("Learn a player:")[2].split())
    for name in COMMANDS:
        summary = plugins.module_named("sparring.cli.commands", name).command.__doc__
        assert name + summary.splitlines()[0].replace(" ", "") in listed


@pytest.mark.parametrize("command", [*COMMANDS, "train othello", "train othello td"])
def test_a_commands_help_ends_with_an_example_of_its_own_options(cli, command):
    usage, _, example = cli(*command.split(), "--help").out.rpartition("Example:")
    program, name, *words = shlex.split(example)
    assert (program, name) == ("sparring", command.split()[0])
    assert all(word in usage for word in words if word.startswith("--"))
