"""What there is to say about a script where its run stands, as immutable data."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from experiments.scripts.findings import Place
from experiments.scripts.recording import Recording
from experiments.scripts.run import ScriptRun, located
from experiments.scripts.script_text import ScriptText
from experiments.wording import plural

MOST_STRETCHES = 20  # that can be picked from


class SourceLine(NamedTuple):
    file: str  # its name alone
    source: str
    line: int


class Remark(NamedTuple):
    text: str
    step: int | None  # of the whole recording, from 1
    is_wrong: bool


@dataclass(frozen=True)
class ScriptStatus:
    place: SourceLine  # of the step
    update_place: SourceLine | None  # if that step changed the table
    rule: str
    notes: str
    remarks: tuple[Remark, ...]
    error: str
    tables: tuple[tuple[str, int | None], ...]  # to pick from
    table: int | None
    stretches: tuple[tuple[str, int], ...]
    stretch: int
    has_values: bool
    can_be_scored: bool


def notes_on(recording: Recording) -> list[str]:
    """What tdlab did so that the script would run."""
    sentences = {
        "bridged": "Bridged from the old gym: {}.",
        "stood in": "Not installed, so its output is left out: {}.",
        "unfollowed": "It steps several of {} in turn, and one of them is shown.",
    }
    found = {text: recording.subjects(kind) for kind, text in sentences.items()}
    return [text.format(", ".join(subjects)) for text, subjects in found.items() if subjects]


@lru_cache(maxsize=4)
def _update_of(sources: tuple[tuple[str, str], ...], table: str) -> Place | None:
    return ScriptText(dict(sources)).update_of(table)


def _source_line(recording: Recording, file: str, line: int) -> SourceLine:
    if file not in recording.sources:  # a library steps the environment
        return SourceLine(recording.path.name, recording.source, 0)
    return SourceLine(Path(file).name, recording.sources[file], line)


def status_of(run: ScriptRun) -> ScriptStatus:
    recording, stretches, table = run.recording, run.stretches.all, run.layout.table
    at = run.stretch.first + max(0, run.steps - 1)
    if len(step := recording.steps[at : at + 1]):
        place = _source_line(recording, recording.files[step["file"][0]], int(step["line"][0]))
    else:
        place = _source_line(recording, recording.files[-1], (recording.upcoming or {}).get("line", 0))
    last, update = run.trainer.last_step(), None
    if table is not None and last and len(last.updates):
        update = _update_of(tuple(recording.sources.items()), recording.tables[table].name)
    tables = [
        (f"{each.name} ({each.kind})", number)
        for number, each in enumerate(recording.tables)
        if each.actions == len(run.spec.actions)
    ]
    return ScriptStatus(
        place=place,
        update_place=update and _source_line(recording, *update),
        rule=run.diagnosis.summary,
        notes="\n".join(notes_on(recording)),
        remarks=tuple(Remark(located(each), each.step, each.wrong) for each in run.diagnosis.findings),
        error=recording.error,
        tables=tuple(tables if table is not None else [("none", None), *tables]),
        table=table,
        stretches=tuple(
            (
                f"{recording.envs[each.env].name}, {plural(len(each), 'step')}"
                if each.is_over
                else recording.envs[each.env].name,
                number,
            )
            for number, each in enumerate(stretches)
            if number < MOST_STRETCHES or each is run.stretch
        ),
        stretch=stretches.index(run.stretch),
        has_values=run.has_values,
        can_be_scored=run.can_be_scored,
    )
