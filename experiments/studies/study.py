"""A checked study: every variant as a whole experiment. It is made from a draft, and runs nothing."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal, NamedTuple

from pydantic import Field

from engine import limits
from engine.errors import InputError, suggest
from engine.settings import Section, fields_of
from envs.registry import entry_for
from experiments.config.applicability import why_unread
from experiments.config.drafts import Draft
from experiments.config.reading import check, override
from experiments.config.settings import Experiment
from experiments.config.validation import dotted_keys, validate
from experiments.studies.measures import DEFAULT_MEASURES, MEASURES, SCORES
from experiments.studies.named_files import read_maps
from experiments.studies.notation import OWN_SWEEP, dotted, name_of, short_key, short_value
from experiments.user_agents.agent import read_source

MOST_VARIANTS = 1024
REACH_OVER = 100
LengthAim = Literal["shorter", "longer", "neither"]  # which episodes are the better ones


class StudySettings(Section):
    """What a study adds to an experiment."""

    seeds: int = Field(100, ge=1, title="Seeds", description="How many times each variant is run.")
    measures: list[str] = Field(list(DEFAULT_MEASURES), min_length=1, description="The curves to compute.")
    against: Literal["episodes", "steps"] = Field("episodes", description="What the curves run along.")
    score: str | None = Field(
        None, description="The number by which variants are ranked. Default: what the agent is after."
    )
    reach: float | None = Field(None, description="Count the episodes until the mean reward is this high.")
    reach_over: int | None = Field(
        None, ge=1, description="The episodes in that mean. Default: a tenth of the run, and 100 at most."
    )
    vary: dict[str, Any] = Field({}, description="Settings, each with a list of values to try.")
    variant: list[dict[str, Any]] = Field([], description="Each a name, and the settings that it changes.")


STUDY_KEYS = tuple(fields_of(StudySettings))


class SweepAxis(NamedTuple):
    """One direction of a sweep. The variants count through the axes, the last fastest."""

    title: str
    labels: tuple[str, ...]

    @property
    def is_numeric(self) -> bool:
        return all(re.fullmatch(r"-?\d+(\.\d+)?(e[+-]\d+)?", label) for label in self.labels)


@dataclass(frozen=True)
class Variant:
    name: str
    experiment: Experiment
    source: str | None = None  # of a student's agent

    def on(self, seed: int) -> Experiment:
        return self.experiment.model_copy(update={"seed": seed})

    def draft(self, seed: int) -> Draft:
        """The experiment that repeats one of this variant's runs, step for step."""
        return self.on(seed).to_dict() | {"title": f"{self.name[:170]}, seed {seed}"}


@dataclass(frozen=True)
class Study:
    draft: Draft  # as it was written
    title: str
    seeds: range
    measures: tuple[str, ...]
    against: str
    score: str  # empty, unless the draft names one, until the environments have been made
    axes: tuple[SweepAxis, ...]  # empty unless a setting is varied
    variants: tuple[Variant, ...]
    length_aim: LengthAim = "shorter"  # this and γ are also settled once the environments have been made
    gamma: float = 1.0  # by which every variant's greedy return is discounted
    maps: dict[str, str] = field(default_factory=dict)  # the text of each map file that the draft names

    @property
    def reach(self) -> tuple[float, int] | None:
        """The mean reward that runs are timed to, and over how many episodes."""
        settings = settings_of(self.draft)
        usual = max(1, min(REACH_OVER, min(variant.experiment.episodes for variant in self.variants) // 10))
        return None if settings.reach is None else (settings.reach, settings.reach_over or usual)

    @property
    def runs(self) -> int:
        return len(self.seeds) * len(self.variants)

    def lower_is_better(self, score: str) -> bool:
        return SCORES[score].lower_is_better and not (
            SCORES[score].counts_steps and self.length_aim == "longer"
        )

    def always_changes(self, key: str) -> bool:
        """Whether every variant sets this itself, so that setting it beneath them does nothing."""
        settings = settings_of(self.draft)
        written = [_replaces(changes_of(variant), key) for variant in settings.variant]
        return _is_swept(settings, key) or (bool(written) and all(written))

    def why_unread(self, key: str) -> str:
        """Why this setting makes no difference to any variant; empty if it makes one."""
        reasons = (why_unread(variant.experiment, key) for variant in self.variants)
        first = next(reasons)
        return first if first and all(reasons) else ""

    def replaced_by_sweep(self) -> list[tuple[str, str]]:
        """Each written variant and setting of its own that a varied value takes the place of."""
        settings = settings_of(self.draft)
        return [
            (choice.name, key)
            for choice in map(_written, settings.variant)
            for key in choice.changes
            if _is_swept(settings, key)
        ]


def _replaces(changes: Draft, key: str) -> bool:
    """A whole schedule also replaces each of its parts."""
    return any(f"{key}.".startswith(f"{changed.removeprefix(OWN_SWEEP)}.") for changed, _ in dotted(changes))


def _is_swept(settings: StudySettings, key: str) -> bool:
    return any(all(_replaces({k: v}, key) for v in values) for k, values in sweeps(settings.vary))


class _Choice(NamedTuple):
    label: str
    name: str
    changes: Draft  # by dotted key


def base_of(draft: Draft) -> Draft:
    """The experiment that the variants change."""
    return {key: value for key, value in draft.items() if key not in STUDY_KEYS}


def settings_of(draft: Draft) -> StudySettings:
    settings = validate(StudySettings, {key: draft[key] for key in STUDY_KEYS if key in draft})
    scores = [] if settings.score is None else [settings.score]
    for key, names, known in ("measures", settings.measures, MEASURES), ("score", scores, SCORES):
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"there is no {unknown[0]}. {suggest(unknown[0], known)}", key)
    return settings


def sweeps(vary: Draft, section: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each varied key and its values, whether TOML gave the key dotted or nested."""
    for key, values in vary.items():
        if isinstance(values, dict):
            yield from sweeps(values, f"{section}{key}.")
        elif not isinstance(values, list) or not values:
            raise InputError("give a list of values to try, such as 0.1, 0.3, 0.5.", f"vary.{section}{key}")
        else:
            yield section + key, values


def changes_of(variant: Draft) -> Draft:
    return {key: value for key, value in dotted(variant) if key != "name"}


def _written(variant: Draft) -> _Choice:
    changes = {key: value for key, value in changes_of(variant).items() if not key.startswith(OWN_SWEEP)}
    spelled = ", ".join(name_of(key, short_value(key, value)) for key, value in changes.items())
    name = variant.get("name", spelled or "Unchanged")
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"must be some text, not {name!r}.", "variant.name")
    return _Choice(name, name, changes)


def _swept(key: str, value: Any) -> _Choice:
    label = short_value(key, value)
    return _Choice(label, name_of(key, label), {key: value})


def _own_sweep(variant: Draft) -> tuple[str, list[_Choice]]:
    """The one number that a written variant varies, and its values. Empty if it varies none."""
    own = [(key, values) for key, values in changes_of(variant).items() if key.startswith(OWN_SWEEP)]
    if not own:
        return "", []
    (key, values), name = own[0], _written(variant).name
    if len(own) > 1:
        raise blame(InputError("a variant can vary only one setting of its own.", own[1][0]), name)
    if not isinstance(values, list) or not values or not all(type(v) in (int, float) for v in values):
        raise blame(InputError("give a list of numbers to try, such as [0.1, 0.3, 0.5].", key), name)
    return key.removeprefix(OWN_SWEEP), [_swept(key.removeprefix(OWN_SWEEP), value) for value in values]


def _axis(key: str, choices: list[_Choice]) -> SweepAxis:
    return SweepAxis(short_key(key), tuple(choice.label for choice in choices))


def own_sweeps(draft: Draft) -> list[tuple[str, SweepAxis | None]]:
    """Each written variant's name, and what it alone varies."""
    found = ((_written(variant).name, *_own_sweep(variant)) for variant in settings_of(draft).variant)
    return [(name, _axis(key, choices) if key else None) for name, key, choices in found]


def _variant(base: Draft, choices: tuple[_Choice, ...], fallback: str) -> Variant:
    name, draft = ", ".join(choice.name for choice in choices) or fallback, base
    try:
        for key, value in (change for choice in choices for change in choice.changes.items()):
            if key in ("seed", *STUDY_KEYS):
                raise InputError("all variants share this, so set it once, above them.", key)
            draft = override(draft, key, value)
        experiment = check(draft)
        return Variant(name, experiment, read_source(experiment))
    except InputError as error:
        raise blame(error, name) if choices else error from None


def blame(error: InputError, name: str) -> InputError:
    return InputError(f"{error.message} (In the variant “{name[:80]}”.)", error.key)


def _check_keys(draft: Draft) -> None:
    inner = {key.rpartition(".")[2] for key in dotted_keys(Experiment)}  # an experiment says where these go
    if unknown := [key for key in draft if key not in (*STUDY_KEYS, *inner)]:
        known = *STUDY_KEYS, *fields_of(Experiment)
        raise InputError(f"unknown setting. {suggest(unknown[0], known)}", unknown[0])


def check_size(variants: int, seeds: int) -> None:
    if variants * seeds > limits.STUDY_RUNS:
        size = f"{variants:,} × {seeds:,} runs"
        raise InputError(f"{size} is past the limit of {limits.STUDY_RUNS:,} in a study.", "seeds")
    if variants > MOST_VARIANTS:
        raise InputError(f"{variants:,} variants are past the limit of {MOST_VARIANTS:,} in a study.")


def make_study(draft: Draft) -> Study:
    _check_keys(draft)
    settings, base = settings_of(draft), base_of(draft)
    varied = dict(sweeps(settings.vary))
    own = list(map(_own_sweep, settings.variant))
    if varied and any(key for key, _ in own):
        raise InputError("the variants vary numbers of their own, so no more can be varied.", "vary")
    written = sum(len(choices) or 1 for _, choices in own)
    check_size(math.prod(map(len, varied.values())) * max(1, written), settings.seeds)
    directions = [("variant", list(map(_written, settings.variant)))] if settings.variant else []
    directions += [(key, [_swept(key, value) for value in values]) for key, values in varied.items()]
    for key, choices in directions + [sweep for sweep in own if sweep[0]]:
        ((label, times),) = Counter(choice.label for choice in choices).most_common(1)
        if times > 1:
            raise InputError(f"“{label[:80]}” is there twice, so the two could not be told apart.", key)
    fallback = str(base.get("title") or "Unchanged")
    grid = list(product(*(choices for _, choices in directions)))
    if own and not varied:
        pairs = zip(grid, own, strict=True)
        grid = [each for whole, (_, values) in pairs for each in [(*whole, v) for v in values] or [whole]]
    variants = tuple(_variant(base, choices, fallback) for choices in grid)
    first = variants[0].experiment
    if settings.score == "episodes_done" and not all(variant.experiment.steps for variant in variants):
        raise InputError("it counts the episodes within so many steps, so set steps.", "score")
    if settings.score == "episodes_to_reach" and settings.reach is None:
        raise InputError("it counts the episodes until a reward is reached, so set reach.", "score")
    if settings.reach is not None and any(variant.experiment.steps for variant in variants):
        raise InputError("it counts episodes, so give the runs' length in episodes, not steps.", "reach")
    last_seed = first.seed + settings.seeds - 1
    validate(Experiment, first.to_dict() | {"seed": last_seed})
    needed = filter(None, [settings.score and SCORES[settings.score].needs])
    axes = (_axis(*direction) for direction in directions)
    return Study(
        draft,
        str(base.get("title") or entry_for(first.env.id).title),
        range(first.seed, last_seed + 1),
        tuple(dict.fromkeys([*settings.measures, *needed])),
        "steps" if first.steps and "against" not in draft else settings.against,
        settings.score or ("" if settings.reach is None else "episodes_to_reach"),
        tuple(axes) if varied else (),
        variants,
        maps=read_maps(draft),
    )
