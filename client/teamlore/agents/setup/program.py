"""The command line by which another program starts this installation of Teamlore."""

import os
import re
import shlex
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

_PLAIN_IN_EVERY_SHELL = re.compile(r"[\w:/.-]+")
_POWERSHELL_QUOTE = re.compile("['\u2018-\u201b]")


@dataclass(frozen=True)
class Program:
    words: tuple[str, ...]
    on_windows: bool = False

    @classmethod
    def running(cls) -> "Program":
        """This installation, by absolute path: a tool started from the desktop has another PATH."""
        on_windows = sys.platform == "win32"
        # A link such as ~/.local/bin/teamlore is not followed, as it outlasts upgrades.
        started = Path(sys.argv[0]).absolute()
        folders = [started.parent] if started.stem == "teamlore" else []
        for folder in (*folders, Path(sysconfig.get_path("scripts"))):
            script = folder / ("teamlore.exe" if on_windows else "teamlore")
            if script.is_file() and os.access(script, os.X_OK):
                return cls((script.as_posix(),), on_windows)
        # Without -P, a folder named teamlore in the user's project would be run instead.
        return cls((Path(sys.executable).as_posix(), "-P", "-m", "teamlore"), on_windows)

    @property
    def needs_quotes(self) -> bool:
        return not _PLAIN_IN_EVERY_SHELL.fullmatch(self.words[0])

    def for_sh(self, *arguments: str) -> str:
        return shlex.join((*self.words, *arguments))

    def for_powershell(self, *arguments: str) -> str:
        """Return the line, less the `&` that must go before a quoted path."""
        path, *rest = self.words
        if self.needs_quotes:
            path = "'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", path) + "'"
        return " ".join((path, *rest, *arguments))
