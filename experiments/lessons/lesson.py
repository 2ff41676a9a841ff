"""A checked lesson, and the figures of its pages."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from engine.errors import InputError
from experiments.config.drafts import Draft
from experiments.lessons.facts import Fact, Value, compute, look_up
from experiments.lessons.format import PageSettings, Position
from experiments.lessons.run_facts import RUN_FACTS
from experiments.lessons.study_facts import STUDY_FACTS
from experiments.lessons.text import placeholders, tidy
from experiments.studies.study import Study
from experiments.wording import number

BEFORE, AFTER = ("text", "question"), ("answer", "explanation")  # the keys on either side of a prediction
LITERAL = "answer"  # the fact that stands for an answer that is written down
Figures = dict[str, Value]  # by the phrase that names each


@contextmanager
def blaming(page: int, key: str = "") -> Iterator[None]:
    """Bad input inside this names the page and the key."""
    try:
        yield
    except InputError as error:
        where = ".".join(filter(None, (key, error.key)))
        raise type(error)(error.message, f"page {page}, {where}" if where else f"page {page}") from None


@dataclass(frozen=True, eq=False)
class Page:
    number: int  # from 1
    settings: PageSettings
    draft: Draft  # of its experiment or its study
    study: Study | None

    @property
    def literal(self) -> Value | None:
        """An answer that the teacher wrote down, and that nothing computes."""
        answer, choices = self.settings.answer, self.settings.choices
        if isinstance(answer, str):
            return Value(answer, options=tuple(choices), right=(answer,)) if choices else None
        return None if answer is None else Value(number(answer, 12), float(answer))

    @property
    def facts(self) -> Mapping[str, Fact]:
        facts, literal = STUDY_FACTS if self.study else RUN_FACTS, self.literal
        if literal is None:
            return facts
        return {**facts, LITERAL: Fact(lambda _: literal, kind="choice" if literal.options else "number")}

    @property
    def answer(self) -> str:
        """The fact that is asked for; empty on a page without a question."""
        return LITERAL if self.literal else tidy(str(self.settings.answer or ""))

    @property
    def asks_for_choice(self) -> bool:
        return bool(self.answer) and look_up(self.answer, self.facts)[0].kind == "choice"

    def position(self, revealed: bool) -> Position:
        return self.settings.show.changed_by(self.settings.reveal) if revealed else self.settings.show

    def phrases(self, key: str) -> list[str]:
        if key == "answer":
            return [self.answer] if self.answer else []
        return placeholders(getattr(self.settings, key) or "")

    def figures(self, keys: tuple[str, ...], subject: object) -> Figures:
        """All that these keys name. `subject` is a run's Standpoint, or a study's Results."""
        found: Figures = {}
        for key in keys:
            with blaming(self.number, key):
                found |= {phrase: compute(phrase, self.facts, subject) for phrase in self.phrases(key)}
        return found


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str  # a shipped lesson's, or its file's
    title: str
    summary: str
    pages: tuple[Page, ...]
