"""Checking an example of a command, without running it."""

import re
import shlex

from docs.generate import commands

COMMANDS = {name: command for _, name, command in commands()}


def parse(line):
    """Raises an error if the command, one of its flags or the number of its arguments is wrong."""
    words = shlex.split(re.sub(r" > [\w.]+( +#.*)?$", "", line), comments=True)
    length = 3 if words[1] == "collection" else 2
    return COMMANDS[" ".join(words[:length])].make_context("htc", words[length:]).params
