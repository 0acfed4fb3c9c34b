"""Commands as text, with this system's rules for quotes and backslashes."""

import re
import sys
from collections.abc import Iterable

if sys.platform == "win32":
    import mslex

    def split_command(text: str) -> list[str]:
        return mslex.split(text, like_cmd=False, ucrt=True)

    def join_command(words: Iterable[str]) -> str:
        return mslex.join(list(words), for_cmd=False)

    def _for_shells(word: str) -> str:
        # Double quotes mean the same to cmd.exe and to PowerShell, but carets do not.
        is_special = re.search(r"""["',;#(){}&|<>^]|^@""", word)
        if is_special and not re.search(r'[%!]|\\("|$)', word):
            return '"' + word.replace('"', '""') + '"'
        return mslex.quote(word)

    def shell_command(words: Iterable[str]) -> str:
        return " ".join(map(_for_shells, words))

else:
    import shlex

    def split_command(text: str) -> list[str]:
        """The words of a command that no shell runs, or a `ValueError`."""
        return shlex.split(text)

    def join_command(words: Iterable[str]) -> str:
        """The reverse of `split_command`."""
        return shlex.join(words)

    def shell_command(words: Iterable[str]) -> str:
        """For the user to paste into a shell."""
        return shlex.join(words)
