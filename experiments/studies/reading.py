"""From a study's name or file, and what was typed after it, to a draft for `make_study`."""

from collections.abc import Iterable
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from engine.errors import InputError, suggest
from experiments.config.drafts import Draft
from experiments.config.model_files import MODEL_SUFFIXES, model_draft
from experiments.config.reading import anchor, apply_settings, parse_setting, require_trust, shipped
from experiments.files.access import read_toml
from experiments.studies.notation import dotted, parse_sweep
from experiments.studies.study import STUDY_KEYS, Study, make_study, settings_of, sweeps


def is_study(draft: Draft) -> bool:
    return any(key in draft for key in STUDY_KEYS)


def _admit(key: str, value: Any, path: Path, trust: bool) -> Any:
    """One value from a file: refused if it names code without trust, and with its files beside that one."""
    parts = key.split(".")
    alone = reduce(lambda inner, part: {part: inner}, reversed(parts), value)
    require_trust(alone, path, trust)
    return reduce(getitem, parts, anchor(alone, path.parent))


def admit(draft: Draft, path: Path, trust: bool) -> Draft:
    """A variant or a sweep can name code and files, as the experiment itself can."""
    require_trust(draft, path, trust)
    settings, admitted = settings_of(draft), anchor(draft, path.parent)
    variants = [{k: _admit(k, v, path, trust) for k, v in dotted(variant)} for variant in settings.variant]
    vary = {k: [_admit(k, v, path, trust) for v in values] for k, values in sweeps(settings.vary)}
    return admitted | ({"variant": variants} if variants else {}) | ({"vary": vary} if vary else {})


def admit_typed(draft: Draft) -> Draft:
    """What the user typed needs no trust, and its files are in the working folder."""
    return admit(draft, Path.cwd() / "typed", True)


def read_study_draft(source: str | Path, trust: bool = False) -> Draft:
    """A preset or an experiment's file is a study too, of one variant."""
    named = shipped("studies") | shipped("presets")
    path = named.get(str(source), Path(source))
    if not path.suffix and not path.is_file():
        raise InputError(f"there is no study, preset or file {source}. {suggest(str(source), named)}")
    return admit(model_draft(path) if path.suffix.lower() in MODEL_SUFFIXES else read_toml(path), path, trust)


def load_study(
    source: str | Path,
    settings: Iterable[str] = (),
    vary: Iterable[str] = (),
    seeds: int | None = None,
    trust: bool = False,
) -> Study:
    """`settings` are KEY=VALUE, and `vary` KEY=A,B,C.

    A setting changes the experiment beneath the variants, and narrows the file's sweep of that key to it.
    """
    settings, typed = list(settings), list(map(parse_sweep, vary))
    draft = read_study_draft(source, trust)
    for key, value in dotted(dict(map(parse_setting, settings))):
        if key in draft.get("vary", {}):
            draft["vary"][key] = [value]
    draft = apply_settings(draft, settings)
    if len(dict(typed)) < len(typed):
        raise InputError("a setting is varied twice. Give all its values at once, as KEY=A,B,C.")
    if typed:
        draft["vary"] = settings_of(draft).vary | dict(typed)
    if seeds is not None:
        draft["seeds"] = seeds
    return make_study(admit_typed(draft))
