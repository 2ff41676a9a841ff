"""The one kind of error that is shown to users as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something that the user gave is wrong. `key` is the dotted setting at fault, if there is one."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message, key)
        self.message, self.key = message, key

    def __str__(self) -> str:
        return f"{self.key}: {self.message}" if self.key else self.message


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them all."""
    spelled = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), spelled, n=1)
    if nearest:
        return f"Did you mean {spelled[nearest[0]]}?"
    return f"Choose from: {', '.join(spelled.values())}." if spelled else "There are none to set here."
