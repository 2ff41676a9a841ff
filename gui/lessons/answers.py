"""A student's first answer to each question, remembered between starts and written out to hand in."""

from pathlib import Path
from typing import NamedTuple

from envs.mdp.csv_text import write_rows
from experiments.files.access import replacing
from gui.exports.data import spreadsheet_name
from gui.persistence.preferences import Preferences

KEY = "answers"


class GivenAnswer(NamedTuple):
    lesson: str  # its title
    page: str
    question: str
    answer: str  # empty if the student asked to be shown
    correct: str
    grade: str


def given_answers() -> list[GivenAnswer]:
    rows = [row for row in Preferences().get(KEY, []) if isinstance(row, list)]
    return [GivenAnswer(*map(str, row)) for row in rows if len(row) == len(GivenAnswer._fields)]


def remember(answer: GivenAnswer) -> None:
    """Only the first counts, since it has uncovered the correct one."""
    known = given_answers()
    if all(each[:3] != answer[:3] for each in known):
        Preferences().set(KEY, [list(each) for each in (*known, answer)])


def write_answers(path: Path) -> None:
    answers = sorted(given_answers(), key=lambda each: (each.lesson, each.page.zfill(3)))
    rows = [list(GivenAnswer._fields), *([*map(spreadsheet_name, each)] for each in answers)]
    with replacing(path) as draft:
        draft.write_bytes(write_rows(rows).encode("utf-8-sig"))  # Excel needs the mark to read α and ε
