"""A run as one HTML file that needs nothing else: its results, plots, policy and settings."""

import base64
import io
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

import numpy as np

import assets
from agents.registry import ALGORITHMS
from engine.settings import Schedule, Section
from engine.tasks.progress import ProgressCallback, ignore_progress
from envs.registry import entry_for
from experiments.analysis.evaluation import Evaluator
from experiments.analysis.summary import summarise, summary_rows
from experiments.files.access import check_export, replacing
from experiments.runs.branch import Branch
from experiments.runs.run import Run
from experiments.runs.snapshot import recorder_for
from experiments.wording import plural
from gui.exports.data import experiment_text, kept_in_place
from gui.exports.picture import scene_image
from gui.scenes.view import View

LISTED_CHANGES = 20


def _table(rows: Iterable[tuple[str, str]]) -> str:
    cells = "".join(f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>\n" for name, value in rows)
    return f"<table>\n{cells}</table>"


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n".join(f'<p class="note">{escape(text)}</p>' for text in texts)


def _image(data: bytes, kind: str, alternative: str) -> str:
    """Even an SVG goes in as an image, in which nothing can run."""
    return f'<img alt="{alternative}" src="data:image/{kind};base64,{base64.b64encode(data).decode()}">'


def _policy(run: Run) -> str:
    file, view = io.BytesIO(), View(recorder_for(run).take(ahead=True), show_agent=False)
    scene_image(run.spec, view).save(file, "PNG")
    return _image(file.getvalue(), "png", "The final values and greedy policy")


def _shown(value: object) -> str:
    if not isinstance(value, Schedule):
        return f"{value:g}" if isinstance(value, float) else str(value)
    pace = f"over {value.over:.0%} of the run" if value.over else f"at rate {value.rate:.6g} per {value.per}"
    return f"{value.start:g} to {value.end:g}, {value.shape}, {pace}"


def _settings(run: Run) -> list[tuple[str, str]]:
    """Those that had an effect."""
    experiment, agent, exploration = run.experiment, run.experiment.agent, run.experiment.exploration
    if run.script is not None:
        return [("Script", experiment.title), ("Environment", entry_for(experiment.env.id).title)]
    rule = ["file"] if agent.file else ["algorithm", *ALGORITHMS[agent.algorithm].setting_names]
    parameter = exploration.parameter or ("confidence" if exploration.strategy == "ucb" else None)
    sections: list[tuple[Section, list[str | None]]] = [
        (run.resolved.env, ["id", "max_steps"]),
        (agent, [*rule, "alpha", "gamma", "initial_value"]),
        (exploration, [] if experiment.learns_policy else ["strategy", parameter]),
        (experiment, [experiment.unit, "seed"]),
    ]
    return [
        (field.title or name, _shown(getattr(section, name)))
        for section, keys in sections
        for name, field in type(section).model_fields.items()
        if (field.alias or name) in keys
    ] + [(name, _shown(value)) for name, value in (experiment.env.options | (agent.options or {})).items()]


def _events(run: Run, branch: Branch) -> str:
    changes = [event for event in branch.events if event.kind != "action"]
    told = [
        f"{run.name_of(event)} in episode {branch.episodes_at(event.steps) + 1:,} "
        f"(after step {event.steps:,})"
        for event in changes[:LISTED_CHANGES]
    ]
    if len(changes) > LISTED_CHANGES:
        told.append(f"{len(changes) - LISTED_CHANGES:,} more changes")
    if driven := len(branch.events) - len(changes):
        told.append(f"{plural(driven, 'step')} driven by hand")
    return "; ".join([plural(branch.episodes, run.spec.episode_word), *told])


def _history(run: Run) -> str:
    if len(run.branches) == 1 and not run.branch.events:
        return ""
    rows = [(b.name + " (this report)" * (b is run.branch), _events(run, b)) for b in run.branches]
    return f"<h2>Live changes and branches</h2>\n{_table(rows)}"


def _caveats(run: Run) -> list[str]:
    if run.script is not None:
        return ["This is the recording of a script, whose text follows."]
    imported = np.any(run.branch.history.parameters[0] != run.experiment.agent.initial_value)
    caveats = {
        "This leaves out the changes made during the run, which a saved run keeps.": run.branch.events,
        "This run began from an imported table: give it with --table.": imported,
        "It needs the agent's file too, whose text follows.": run.source is not None,
        f"This run stopped after {run.done:,} of its {run.experiment.length:,}.": not run.finished,
    }
    return [text for text, applies in caveats.items() if applies]


def export_report(
    run: Run, evaluator: Evaluator, path: Path, plots_svg: str, progress: ProgressCallback = ignore_progress
) -> None:
    """Of the end of the run's branch, wherever the run stands."""
    check_export(path, "report")
    with kept_in_place(run):
        run.seek(run.branch.steps)
        summary = summarise(run, evaluator, progress)
        files = [experiment_text(run.experiment), *([] if run.source is None else [run.source])]
        files = files if run.script is None else [run.script]
        page = Template((assets.FOLDER / "report.html").read_text(encoding="utf-8")).substitute(
            title=escape(run.experiment.title or entry_for(run.experiment.env.id).title),
            results=_table(summary_rows(run, summary)),
            diagnosis=_paragraphs(finding.text for finding in summary.diagnosis),
            settings=_table(_settings(run)),
            plots=_image(plots_svg.encode(), "svg+xml", "Reward and exploration over the episodes"),
            history=_history(run),
            policy=_policy(run),
            caveats=_paragraphs(_caveats(run)),
            files="\n".join(f"<pre>{escape(text)}</pre>" for text in files),
        )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
