"""A draft is the nested dict that TOML gives.

It holds only what the user said, so that a change of environment brings that environment's defaults.
"""

from copy import deepcopy
from typing import Any

Draft = dict[str, Any]
LENGTHS = {"episodes", "steps"}  # either replaces the other
SECTIONS = {
    "",
    "env",
    "agent",
    "exploration",
    "env.options",
    "env.bins",
    "agent.options",
}  # merged key by key


def merge(base: Draft, top: Draft, section: str = "") -> Draft:
    """`top` laid over `base`. A schedule, or one variable's bins, is replaced whole."""
    merged = deepcopy(base)
    if not section and top.keys() & LENGTHS:
        merged = {key: value for key, value in merged.items() if key not in LENGTHS}
    for key, value in top.items():
        inner = f"{section}.{key}".strip(".")
        if section == "env.bins" and key.endswith(("_deg", "_rad")):  # either unit replaces the other
            merged = {k: v for k, v in merged.items() if k in top or k[:-4] != key[:-4]}
        if inner in SECTIONS and isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = merge(merged[key], value, inner)
        else:
            merged[key] = deepcopy(value)
    return merged
