"""Brings a saved file up to the newest format as it is read: one function for each released format."""

import math
import re
from collections.abc import Callable
from typing import Any

from engine.arrays import Array

Members = dict[str, Callable[[], Array]]  # what reads each array


def _from_format_1(manifest: dict[str, Any], members: Members) -> None:
    if manifest["kind"] != "run":
        return
    renamed = {
        r"/dials\.now$": "/schedules.now",
        r"/dials\.courses$": "/schedules.rows",
        r"/agent\.(recent|episode)\.": "/agent.trajectory.",
        r"/agent\.experience\.": "/agent.model.",
    }
    for name in list(members):
        for old, new in renamed.items():
            if re.search(old, name):
                members[re.sub(old, new, name)] = members.pop(name)
        if name.endswith("/record.facts"):
            members[name] = _with_field_renamed(members[name], "age", "episode_step")
    softmax = manifest["experiment"]["exploration"]["strategy"] == "softmax"
    for branch in manifest["branches"]:
        branch["more_scores"] = [[math.nan] * 3] * len(branch["scores"])
        for event in branch["events"]:
            event[1] = "temperature" if softmax and event[1] == "epsilon" else event[1]


def _with_field_renamed(read: Callable[[], Array], old: str, new: str) -> Callable[[], Array]:
    def renamed() -> Array:
        array = read()
        return array.view([(new if name == old else name, kind) for name, kind, *_ in array.dtype.descr])

    return renamed


MIGRATIONS = (_from_format_1,)
FORMAT = len(MIGRATIONS) + 1
