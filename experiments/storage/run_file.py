"""Saves a run with its results, and opens it again where it was left. docs/formats.md gives the layout."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from agents.planning.policy_evaluation import Performance
from engine.arrays import Array
from engine.errors import InputError
from engine.log import make_log
from engine.loop import EPISODE_STEP
from engine.protocols import Foreign
from engine.record import UPDATES
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.discovery.survey import Survey
from envs.generic import GenericEnv
from envs.registry import ENVIRONMENTS
from experiments.config.env_specs import spec_of
from experiments.config.reading import check, names_file, require_trust
from experiments.config.settings import Experiment
from experiments.config.validation import validate
from experiments.files.archive import Archive, read_archive, write_archive
from experiments.runs.branch import Branch
from experiments.runs.checkpoint import Checkpoint, stacked
from experiments.runs.events import Event
from experiments.runs.run import MOST_BRANCHES, Run
from experiments.runs.trainer import Engine
from experiments.scripts.run import ScriptRun
from experiments.storage.checkpoint_validation import check_branch, check_samples, lies_on
from experiments.storage.recording_file import SCRIPT, open_recording, pack_recording
from experiments.storage.saved_env import as_it_was_run, located_id, relative_id

CACHE_VERSION = 1  # checkpoints of another version are dropped, and rebuilt by replay
CACHE_BYTES = 32_000_000


class _SavedBranch(BaseModel):
    name: str
    fork: int = Field(ge=0)
    events: list[tuple[int, str, float]]
    scores: list[float]  # the greedy policy's reward at each sample
    more_scores: list[tuple[float, float, float]]  # its share of time-outs, its steps and its return
    errors: list[float | None] = []  # of a prediction
    bookmarks: dict[int, str]


class _SavedRun(BaseModel):
    experiment: dict[str, Any]  # fully resolved
    as_written: dict[str, Any]  # the same with `over` as the user left them, for the form
    source: str | None  # of a student's agent
    on_gymnasium: bool
    branch: int = Field(ge=0)
    branches: list[_SavedBranch] = Field(min_length=1, max_length=MOST_BRANCHES)
    cache_version: int
    survey: Survey | None = None  # of an environment that is not built in


class _Packed(Mapping[str, Array]):
    """Stacking the caches takes longer than Pause may, so it is left to the thread that first reads them."""

    def __init__(self, arrays: dict[str, Array], caches: dict[str, list[Checkpoint]]) -> None:
        self._arrays, self._caches = arrays, caches

    @cached_property
    def _all(self) -> dict[str, Array]:
        stacks = {folder: stacked(kept) for folder, kept in self._caches.items() if kept}
        return self._arrays | {f"{f}/{name}": stack for f in stacks for name, stack in stacks[f].items()}

    def __getitem__(self, name: str) -> Array:
        return self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)


def _state_arrays(folder: str, checkpoint: Checkpoint) -> dict[str, Array]:
    return {
        f"{folder}/{name}": a
        for name, a in (checkpoint.all_arrays | {"updates": checkpoint.updates}).items()
        if a is not None
    }


def _cached(branch: Branch, cache_bytes: int) -> list[Checkpoint]:
    later, room = branch.checkpoints[1:], cache_bytes // branch.tip.size
    return later[:: -(-len(later) // room)] if later and room else []


def _branch_arrays(folder: str, branch: Branch) -> dict[str, Array]:
    arrays = {
        f"{folder}/log/{name}": column[: branch.episodes] for name, column in branch.log.saved().items()
    }
    arrays[f"{folder}/history/after"] = branch.history.after
    arrays[f"{folder}/history/values"] = branch.history.parameters[: branch.samples]
    arrays[f"{folder}/history/visits"] = branch.history.visits[: branch.samples]
    return arrays | _state_arrays(f"{folder}/tip", branch.tip)


def _saved_branch(branch: Branch) -> _SavedBranch:
    scores = {
        "scores": [s.reward for s in branch.scores],
        "more_scores": [(s.timed_out, s.steps, s.discounted) for s in branch.scores],
        "errors": [s.error for s in branch.scores if s.error is not None],
    }
    return _SavedBranch.model_validate(vars(branch) | scores)


def _without_folders(experiment: Experiment, saved_in: Path | None) -> dict[str, Any]:
    """A folder may bear the user's name, so the agent's file is named as beside the run, or above it."""
    draft = experiment.to_dict()
    if saved_in is not None:
        draft["env"]["id"] = relative_id(experiment.env.id, saved_in)
    if saved_in is not None and experiment.agent.file:
        file = Path(experiment.agent.file)
        above = [saved_in.resolve(), *saved_in.resolve().parents]
        levels = above.index(file.parent.resolve()) if file.parent.resolve() in above else 0
        draft["agent"]["file"] = "../" * levels + file.name
    return draft


def _located(draft: dict[str, Any], saved_in: Path) -> dict[str, Any]:
    """The reverse. A full path, as older files and the copies for recovery have, stays."""
    draft = draft | {"env": draft["env"] | {"id": located_id(str(draft["env"]["id"]), saved_in)}}
    agent = draft.get("agent")
    if not isinstance(agent, dict) or not isinstance(agent.get("file"), str):
        return dict(draft)
    return draft | {"agent": agent | {"file": os.path.normpath(saved_in.absolute() / agent["file"])}}


def pack_run(run: Run, folder: Path | None = None) -> tuple[dict[str, Any], Mapping[str, Array]]:
    """The manifest and arrays. Going on with the run changes neither, so another thread may write them.

    `folder` is where they will be saved. Without it they keep full paths, and are for this machine only.
    """
    if isinstance(run, ScriptRun):
        return pack_recording(run)
    run.settle()
    arrays = _state_arrays("start", run.branch.checkpoints[0])
    if run.steps != run.branch.steps:
        arrays |= _state_arrays("here", run.trainer.checkpoint())
    caches = {}
    for index, branch in enumerate(run.branches):
        arrays |= _branch_arrays(f"branches/{index}", branch)
        caches[f"branches/{index}/cache"] = _cached(branch, CACHE_BYTES // len(run.branches))
    saved = _SavedRun(
        experiment=_without_folders(run.resolved, folder),
        as_written=_without_folders(run.experiment, folder),
        source=run.source,
        on_gymnasium=isinstance(run.trainer.env, Foreign),
        branch=run.branches.index(run.branch),
        branches=list(map(_saved_branch, run.branches)),
        cache_version=CACHE_VERSION,
        survey=run.spec.survey if isinstance(run.spec, GenericEnv) else None,
    )
    return saved.model_dump(), _Packed(arrays, caches)


def save_run(run: Run, path: Path, progress: ProgressCallback = ignore_progress) -> None:
    write_archive(path, "run", *pack_run(run, path.parent), progress)


def _checked(run: Run, arrays: dict[str, Array], updates: Array | None, other_env: bool) -> Checkpoint:
    if other_env:  # between episodes, an environment's only state is its random stream
        fresh = run.branch.checkpoints[0].all_arrays
        arrays = {n: fresh[n] if n.startswith("env.") and n != "env.rng.words" else arrays[n] for n in fresh}
    arrays = {name: arrays[name] for name in run.trainer.arrays}
    if not run.trainer.can_restore(Checkpoint(arrays, None), run.experiment.episodes):
        raise ValueError("it holds a state that no run can be in")
    if updates is not None:
        states, actions = run.spec.table_shape
        cells = np.stack([updates["state"], updates["action"]], axis=1)
        if len(updates) > len(run.trainer.record.updates) or np.any(
            (cells < 0) | (cells >= [states, actions])
        ):
            raise ValueError("it lists an update outside the table")
        arrays["record.flags"][UPDATES] = len(updates)
    return Checkpoint(arrays, updates)


def _read_state(archive: Archive, folder: str, run: Run, other_env: bool) -> Checkpoint:
    arrays = {name: archive.array(f"{folder}/{name}") for name in archive.names(folder) if name != "updates"}
    return _checked(run, arrays, archive.array(f"{folder}/updates", run.trainer.record.updates), other_env)


def _read_cache(archive: Archive, folder: str, run: Run) -> list[Checkpoint]:
    stacks = {name: archive.array(f"{folder}/{name}") for name in archive.names(folder)}
    count = len(stacks["cursor.place"]) if stacks else 0
    return [
        _checked(run, {name: stack[i] for name, stack in stacks.items()}, None, False) for i in range(count)
    ]


def _fill(target: Array, archive: Archive, name: str) -> None:
    if len(stored := archive.array(name, target)) != len(target):
        raise ValueError(f"{name} has the wrong length")
    target[:] = stored


def _read_branch(
    archive: Archive, folder: str, saved: _SavedBranch, run: Run, start: Checkpoint, other_env: bool
) -> Branch:
    tip, log = _read_state(archive, f"{folder}/tip", run, other_env), make_log(run.experiment.episodes)
    for name, column in log.saved().items():
        _fill(column[: tip.episodes], archive, f"{folder}/log/{name}")
    after = archive.array(f"{folder}/history/after", run.branch.history.after)
    check_samples(after, run.experiment.episodes, max(run.learned.size, run.visits.size))
    branch = Branch(saved.name, log, run.trainer.new_history(after), tip, [start], saved.fork)
    branch.steps, branch.episodes = tip.steps, tip.episodes
    for name, column in ("values", branch.history.parameters), ("visits", branch.history.visits):
        _fill(column[: branch.samples], archive, f"{folder}/history/{name}")
    branch.events = sorted((Event(*event) for event in saved.events), key=lambda event: event.steps)
    scores = zip(saved.scores[: branch.samples], saved.more_scores, strict=False)
    branch.scores, branch.bookmarks = [Performance(reward, *rest) for reward, rest in scores], saved.bookmarks
    for sample, error in enumerate(saved.errors[: len(branch.scores)]):
        branch.scores[sample] = branch.scores[sample]._replace(error=error)
    return branch


def _as_written(saved: _SavedRun, resolved: Experiment, folder: Path) -> Experiment:
    """The settings in the user's own terms, such as `over`, as long as they still mean the same."""
    with suppress(InputError):
        written = validate(Experiment, _located(saved.as_written, folder)).model_copy(
            update={"env": resolved.env}
        )
        if written.with_rates() == resolved:
            return written
    return resolved


def _trusted_experiment(archive: Archive, trust: bool) -> Experiment:
    draft = dict(archive.manifest["experiment"])
    require_trust(draft, archive.path, trust)
    if isinstance(dict(draft["env"]).get("map"), str):  # checking the settings would read that file
        raise ValueError("its map is not in it")
    if names_file(dict(draft.get("agent", {})).get("policy")):
        raise ValueError("its policy is not in it")
    if "\n" not in draft["env"].get("model", "\n"):
        raise ValueError("its table of transitions is not in it")
    return check(_located(draft, archive.path.parent))


def saved_experiment(path: Path, trust: bool = False) -> Experiment:
    """A saved run's settings, without reading its results or making its environment."""
    with read_archive(path, "run") as archive:
        return _trusted_experiment(archive, trust)


def open_run(path: Path, trust: bool = False, engine: Engine = "auto", wait_for_compile: bool = True) -> Run:
    with read_archive(path, "run") as archive:
        if SCRIPT in archive.manifest:
            return open_recording(archive, engine, wait_for_compile)
        saved = _SavedRun.model_validate(archive.manifest)
        experiment = _trusted_experiment(archive, trust)
        if (experiment.agent.file is None) != (saved.source is None):
            raise ValueError("it does not hold the agent that it names")
        folders = [f"branches/{index}" for index in range(len(saved.branches))]
        states = [f"{folder}/tip" for folder in folders] + (["here"] if archive.names("here") else [])
        # In mid-episode, only the kind of environment that was saved can go on.
        if any(archive.array(f"{state}/cursor.place")[EPISODE_STEP] for state in states):
            engine = "gymnasium" if saved.on_gymnasium else "auto" if engine == "gymnasium" else engine
        experiment = as_it_was_run(experiment, saved.survey, "env.legal" in archive.names("start"))
        if saved.on_gymnasium and experiment.env.id not in ENVIRONMENTS and spec_of(experiment.env).model:
            engine = "gymnasium"  # since its `P` would draw other numbers than its `step` did
        run = Run(experiment, engine, wait_for_compile, source=saved.source, reopened=True)
        run.experiment = _as_written(saved, experiment, path.parent)
        other_env = isinstance(run.trainer.env, Foreign) != saved.on_gymnasium
        start, branches = _read_state(archive, "start", run, other_env), []
        for folder, facts in zip(folders, saved.branches, strict=True):
            branches.append(_read_branch(archive, folder, facts, run, start, other_env))
            if saved.cache_version == CACHE_VERSION and not other_env:
                branches[-1].checkpoints += _read_cache(archive, f"{folder}/cache", run)
            check_branch(branches[-1], run)
        branch = branches[saved.branch]
        here = _read_state(archive, "here", run, other_env) if "here" in states else branch.tip
        if not lies_on(here, branch):
            raise ValueError("it was left at a place that it never reached")
        run.branches = branches
        run.stand_on(branch, here)
    return run
