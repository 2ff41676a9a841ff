"""The --set option, and what a command says of settings that make no difference."""

import sys
from collections.abc import Iterable
from contextlib import suppress

from cli.output import printable
from engine.errors import InputError
from experiments.config.applicability import is_spelled_out, why_unread
from experiments.config.drafts import Draft
from experiments.config.reading import check, parse_setting
from experiments.config.settings import Experiment
from experiments.studies.notation import dotted


def typed_keys(settings: Iterable[str]) -> list[str]:
    return [key for setting in settings for key, _ in dotted(dict([parse_setting(setting)]))]


def report_unread(written: Draft, settings: Iterable[str], experiment: Experiment) -> None:
    """Say which settings have no effect: of those typed, and those that had none in the file by itself.

    They are not refused, since a script may give the same ones to several algorithms.
    """
    keys = typed_keys(settings)
    if not is_spelled_out(written):
        with suppress(InputError):  # what was typed may complete the file
            alone = check(written)
            keys += [key for key, _ in dotted(written) if why_unread(alone, key)]
    for key in dict.fromkeys(keys):
        if reason := why_unread(experiment, key):
            print(printable(f"tdlab: {key} has no effect: {reason}."), file=sys.stderr)
