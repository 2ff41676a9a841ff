"""Saves a study's results, and opens them again. docs/studies.md gives the layout."""

import math
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from engine.arrays import Array
from experiments.config.drafts import Draft
from experiments.config.reading import check, require_trust
from experiments.config.settings import Experiment
from experiments.files.archive import Archive, read_archive, write_archive
from experiments.studies.batch import Failure
from experiments.studies.intervals import Moments
from experiments.studies.measures import COLUMN, MEASURES, SCORES, STEPS
from experiments.studies.named_files import (
    ShortNames,
    base_name,
    place_of,
    read_maps,
    renamed,
    without_folders,
)
from experiments.studies.reading import admit
from experiments.studies.results import Outcome, Results
from experiments.studies.study import LengthAim, Study, SweepAxis, Variant, check_size


class _SavedVariant(BaseModel):
    name: str
    experiment: dict[str, Any]  # with no default left out
    source: str | None
    curves: list[str]
    failures: list[tuple[int, str]]
    failed: int = Field(ge=0)


class _SavedStudy(BaseModel):
    draft: dict[str, Any]
    title: str
    first_seed: int = Field(ge=0, lt=2**63)
    seeds: int = Field(ge=1)
    measures: list[str] = Field(min_length=1)
    against: Literal["episodes", "steps"]
    score: str
    axes: list[tuple[str, tuple[str, ...]]]
    seconds: float = Field(ge=0)
    length_aim: LengthAim = "shorter"
    gamma: float = Field(1.0, ge=0, le=1)
    files: dict[str, str] = {}  # the text of each agent and map, by the name that the draft gives it
    variants: list[_SavedVariant] = Field(min_length=1)


def save_results(results: Results, path: Path, keep_paths: bool = False) -> None:
    """Paths tell who the user is, so `keep_paths` is for a copy that stays on this machine."""
    study, variants, names = results.study, [], ShortNames()
    shorten = (lambda draft: draft) if keep_paths else partial(renamed, rename=names)
    draft = shorten(study.draft)
    arrays: dict[str, Array] = {}
    for index, (variant, outcome) in enumerate(zip(study.variants, results.outcomes, strict=True)):
        arrays[f"variants/{index}/seeds"] = outcome.seeds
        arrays |= {f"variants/{index}/scores/{name}": outcome.values(name) for name in COLUMN}
        for name, moments in outcome.moments.items():
            arrays[f"variants/{index}/curves/{name}/after"] = outcome.after[name]
            arrays[f"variants/{index}/curves/{name}/moments"] = np.stack(moments)
        agent_file = variant.experiment.agent.file
        variants.append(
            _SavedVariant(
                name=variant.name,
                experiment=shorten(variant.experiment.to_dict()),
                source=variant.source,
                curves=list(outcome.moments),
                failures=[(seed, without_folders(message, agent_file)) for seed, message in outcome.failures],
                failed=outcome.failed,
            )
        )
    facts = {"first_seed": study.seeds.start, "seeds": len(study.seeds), "seconds": results.seconds}
    texts = study.maps | {v.experiment.agent.file: v.source for v in study.variants if v.source is not None}
    files = {name: texts[file] for file, name in names.given.items() if file in texts}
    parts = {"draft": draft, "score": results.score, "files": files, "variants": variants}
    saved = _SavedStudy.model_validate(vars(study) | facts | parts)
    write_archive(path, "study", saved.model_dump(), arrays)


def _read_outcome(archive: Archive, folder: str, saved: _SavedVariant, planned: range) -> Outcome:
    whole, real = np.zeros(0, np.int64), np.zeros(0)
    seeds = archive.array(f"{folder}/seeds", whole)
    if np.any(np.diff(seeds) <= 0) or not all(int(seed) in planned for seed in (*seeds[:1], *seeds[-1:])):
        raise ValueError("its seeds are not the study's")
    scores = np.full((len(seeds), len(COLUMN)), np.nan)
    for name, column in COLUMN.items():
        if name in archive.names(f"{folder}/scores"):  # a later release may know more scores than the file
            scores[:, column] = archive.array(f"{folder}/scores/{name}", real).reshape(len(seeds))
    after, moments = {}, {}
    for name in saved.curves:
        after[name] = points = archive.array(f"{folder}/curves/{name}/after", whole)
        moments[name] = Moments(*archive.array(f"{folder}/curves/{name}/moments", np.zeros((0, len(points)))))
        counts = moments[name].seeds
        if not len(points) or STEPS not in saved.curves or not np.all((counts >= 0) & (counts <= len(seeds))):
            raise ValueError(f"its {name} curve does not fit its seeds")
    failures = tuple(Failure(*failure) for failure in saved.failures)
    return Outcome(after, seeds, scores, moments, failures, saved.failed)


def _located(draft: Draft, files: dict[str, str], path: Path, exact: bool) -> Draft:
    """Unless `exact`, a file beside the study counts although it has been edited since."""
    uses = Counter(map(base_name, files))

    def locate(setting: str, name: str) -> str:
        if setting == "env.id" and not Path(name).is_absolute():
            return str(path.parent.absolute() / base_name(name))
        if name not in files:
            return name
        return place_of(name, files[name], path.parent, not exact and uses[base_name(name)] == 1)

    located: Draft = renamed(draft, locate)
    return located


def _read_variant(saved: _SavedVariant, files: dict[str, str], path: Path, trust: bool) -> Variant:
    require_trust(saved.experiment, path, trust)
    written = _located(saved.experiment, files, path, exact=True)
    whole = Experiment.model_validate(written)  # first, so that its map cannot be a file's name
    experiment = check(whole.to_dict())
    if (experiment.agent.file is None) != (saved.source is None):
        raise ValueError("it does not hold the agent that it names")
    return Variant(saved.name, experiment, saved.source)


def open_results(path: Path, trust: bool = False) -> Results:
    with read_archive(path, "study") as archive:
        saved = _SavedStudy.model_validate(archive.manifest)
        check_size(len(saved.variants), saved.seeds)
        axes = tuple(SweepAxis(*axis) for axis in saved.axes)
        if axes and math.prod(len(axis.labels) for axis in axes) != len(saved.variants):
            raise ValueError("its sweep does not match its variants")
        if saved.score not in SCORES or not set(saved.measures) <= MEASURES.keys():
            raise ValueError("it names a measure that this tdlab does not know")
        variants = tuple(_read_variant(variant, saved.files, path, trust) for variant in saved.variants)
        draft = admit(_located(saved.draft, saved.files, path, exact=False), path, trust)
        study = Study(
            draft,
            saved.title,
            range(saved.first_seed, saved.first_seed + saved.seeds),
            tuple(saved.measures),
            saved.against,
            saved.score,
            axes,
            variants,
            saved.length_aim,
            saved.gamma,
            read_maps(draft),
        )
        outcomes = (
            _read_outcome(archive, f"variants/{index}", variant, study.seeds)
            for index, variant in enumerate(saved.variants)
        )
        return Results(study, tuple(outcomes), saved.seconds)
