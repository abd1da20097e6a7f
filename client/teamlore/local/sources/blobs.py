"""The content of files as git stores them."""

from contextlib import suppress
from pathlib import Path

from teamlore.local.git import start_git
from teamlore_core import limits
from teamlore_core.errors import Invalid

_READ_BYTES = 1 << 16


class Blobs:
    """Reads any number of files through one git process."""

    def __init__(self, repository: Path) -> None:
        self._git = start_git(repository, "cat-file", "--batch", "--follow-symlinks")

    def read(self, name: str) -> bytes:
        """Return a blob, named by its id or as `COMMIT:PATH`."""
        questions, answers = self._git.stdin, self._git.stdout
        assert questions and answers
        with suppress(OSError):  # If git has ended, there is no answer, which is reported below.
            questions.write(f"{name}\n".encode())
            questions.flush()
        heading = answers.readline().split()
        if len(heading) != 3 or not heading[2].isdigit():
            raise Invalid("git does not have its content, and could not fetch it.")
        size = int(heading[2])
        data = answers.read(min(size, limits.DOCUMENT_CHARS))
        left = size - len(data) + len(b"\n")
        while left and (passed := answers.read(min(left, _READ_BYTES))):
            left -= len(passed)
        if left:
            raise Invalid("git ended while it was reading it.")
        require_document_size(size)
        return data

    def close(self) -> None:
        self._git.communicate()


def require_document_size(size: int) -> None:
    if size > limits.DOCUMENT_CHARS:
        raise Invalid(f"It is over the limit of {limits.DOCUMENT_CHARS // 10**6} MB.")
