"""Outside engines for tests: real ones where they are installed, and a scripted one."""

import sys
from pathlib import Path

import pytest

import sparring
from sparring.io.command_lines import join_command
from sparring.outside.engines.process import find_program

SCRIPTED = Path(__file__).with_name("scripted_engine.py")


def installed(program):
    try:
        find_program(program)
    except sparring.InputError:
        pytest.skip(f"needs {program}")


def scripted(protocol, log, *answers):
    return f"{protocol}:" + join_command([sys.executable, "-S", str(SCRIPTED), str(log), *answers])
