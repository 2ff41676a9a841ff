"""What can be compiled ahead. Each target sets its runs up as the window would, and trains none of them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from agents.registry import ALGORITHMS
from agents.values.registry import APPROXIMATORS, TABLE
from engine.errors import InputError
from engine.jit import cache
from envs.registry import ENVIRONMENTS
from envs.spec import EnvSpec
from experiments.config.drafts import Draft
from experiments.config.env_specs import spec_of
from experiments.config.reading import check, load, shipped
from experiments.config.settings import Experiment
from experiments.lessons.reading import read_lesson
from experiments.precompiling.runs import compile_loop, compile_loops, compile_scores
from experiments.runs.planning import sweeps_on
from experiments.runs.run import Run
from experiments.runs.trainer import Engine
from experiments.scripts.layout import ScriptLayout
from experiments.scripts.recording import Recording
from experiments.scripts.stretches import Stretch
from experiments.scripts.trainer import ReplayTrainer, TapeReader
from experiments.studies.measures import MEASURES
from experiments.studies.reading import load_study
from experiments.studies.runner import run_study
from experiments.studies.study import Study, make_study

# All environments on real Gymnasium share their loops, so this stands in for those of other people.
STAND_IN = {"id": "CartPole-v1"}


class Target(NamedTuple):
    name: str  # the same for all that compile the same code
    work: Callable[..., None]
    arguments: tuple[Any, ...] = ()

    @property
    def is_compiled(self) -> bool:
        return cache.is_sound(cache.marker(self.name))

    def compile(self) -> None:
        with suppress(InputError):  # such as an algorithm that does not suit the environment
            self.work(*self.arguments)
        with suppress(OSError), cache.filling(cache.marker(self.name)):
            pass


def _draft(draft: Draft, engine: Engine) -> None:
    compile_loops(check(draft), engine)


def _preset(name: str) -> None:
    compile_scores(experiment := load(name))
    compile_loops(experiment)


def _variants(study: Study) -> None:
    for variant in study.variants:
        compile_loops(variant.experiment)


def _study(name: str) -> None:
    _variants(load_study(name))


def _lesson(name: str) -> None:
    for page in read_lesson(name).pages:
        if page.study:
            _variants(page.study)
        else:
            compile_loops(check(page.draft))


def _measures_and_sweeps() -> None:
    lake = {"env": {"id": "FrozenLake-v1"}, "episodes": 10}
    run_study(make_study(lake | {"seeds": 1, "measures": [*MEASURES.keys() - {"episodes"}]}), workers=1)
    list(sweeps_on(Run(check(lake)), "value-iteration", 0.5, in_place=True))


def _replay() -> None:
    """The one loop that plays every script's recording."""
    env = {"id": "FrozenLake-v1"}
    nothing = Recording(Path(), {}), Stretch(0, 0, 0), ScriptLayout(env, None, 0, True)
    compile_loop(ReplayTrainer(TapeReader(*nothing, spec_of(check({"env": env}).env)), 1.0, "auto", True))


def _choices(env: Draft, kind: str, approximator: str, engine: Engine) -> Iterator[Target]:
    """What one change in the form leads to: another algorithm, or another approximator."""
    agents = [
        {"algorithm": name, "approximator": approximator if approximator in fitting else fitting[0]}
        for name, fitting in ((name, each.approximators) for name, each in ALGORITHMS.items())
    ]
    agents += [{"approximator": name} for name in (TABLE, *APPROXIMATORS) if name != approximator]
    for agent in agents:
        yield Target(f"{kind} {agent}", _draft, ({"env": env, "agent": agent}, engine))


def neighbours(experiment: Experiment, spec: EnvSpec) -> list[Target]:
    """Of the experiment on show. None of them runs other people's code."""
    if experiment.env.id not in ENVIRONMENTS or spec.only_on_gymnasium:
        return list(_choices(STAND_IN, "gymnasium", experiment.approximator, "gymnasium"))
    env, kind = experiment.env.model_dump(exclude_defaults=True), f"{experiment.env.id} {len(spec.actions)}"
    own = {"algorithm": experiment.agent.algorithm, "approximator": experiment.approximator}
    targets = _choices(env, kind, experiment.approximator, "auto")
    return sorted(targets, key=lambda target: target.name != f"{kind} {own}")  # its Test comes first


def content() -> list[Target]:
    """The lessons, presets and studies that come with tdlab."""
    works = {"lessons": _lesson, "presets": _preset, "studies": _study}
    return [
        Target("measures and sweeps", _measures_and_sweeps),
        Target("scripts", _replay),
        Target("gymnasium", _draft, ({"env": STAND_IN}, "gymnasium")),
    ] + [Target(f"{kind} {name}", work, (name,)) for kind, work in works.items() for name in shipped(kind)]


def everything() -> list[Target]:
    """And the neighbours of each built-in environment."""
    found = content()
    for env_id in ENVIRONMENTS:
        experiment = check({"env": {"id": env_id}})
        found += neighbours(experiment, spec_of(experiment.env))
    return found
