"""From a lesson's name or file to a checked lesson. It runs nothing."""

from pathlib import Path
from typing import Any

from engine.errors import InputError, suggest
from experiments.config.drafts import Draft, merge
from experiments.config.reading import anchor, check, require_trust, shipped
from experiments.config.validation import validate
from experiments.files.access import read_toml
from experiments.lessons.facts import look_up
from experiments.lessons.format import UNCOUNTED, LessonSettings, PageSettings
from experiments.lessons.lesson import AFTER, BEFORE, Lesson, Page, blaming
from experiments.lessons.run_facts import UPDATE_FACTS
from experiments.studies.reading import admit
from experiments.studies.study import make_study

MOST_CONTENDERS = 12


def _draft_of(source: str | Draft, kind: str) -> Draft:
    if isinstance(source, dict):
        return source
    if source not in shipped(kind):
        raise InputError(f"none of tdlab's {kind} is named {source[:60]}. {suggest(source, shipped(kind))}")
    return read_toml(shipped(kind)[source])


def _experiment(draft: Draft, path: Path, trust: bool) -> Draft:
    require_trust(draft, path, trust)
    check(draft := anchor(draft, path.parent))
    return draft


def _check_keys(number: int, settings: PageSettings) -> None:
    """That none of them would be silently ignored."""
    given = settings.model_fields_set
    needs = {"question": "answer"} | dict.fromkeys(
        ("answer", "choices", "within", "reveal", "explanation"), "question"
    )
    for key in [key for key in PageSettings.model_fields if key in given]:
        with blaming(number, key):
            if key in needs and needs[key] not in given:
                raise InputError(f"this goes with `{needs[key]}`, which the page lacks.")
            if key in ("experiment", "show", "reveal") and "study" in given:
                raise InputError("this is for a run, but the page shows a study.")


def _check_choices(number: int, settings: PageSettings) -> None:
    if choices := settings.choices:
        with blaming(number, "choices"):
            if len(set(choices)) < len(choices):
                raise InputError("two of them are the same.")
        with blaming(number, "answer"):
            if settings.answer not in choices:
                raise InputError("must be the text of one of the `choices`, in quotes.")


def _check_positions(page: Page) -> None:
    for key, revealed in ("show", False), ("reveal", True):
        position, given = page.position(revealed), getattr(page.settings, key).model_fields_set
        with blaming(page.number, key):
            if "nth" in given and position.at in UNCOUNTED:
                raise InputError(f'there is only one "{position.at}". Set `at` to something to count.', "nth")
            if "phase" in given and (position.is_plan or position.at == "start"):
                raise InputError(f'no step is being told at "{position.at}".', "phase")


def _check_question(page: Page) -> None:
    fact, show, reveal = look_up(page.answer, page.facts)[0], page.position(False), page.position(True)
    stays = show.place == reveal.place
    if fact.kind == "word":
        raise InputError(f"“{page.answer}” is neither a number nor a choice, so it cannot be asked for.")
    if (
        page.study
        and page.asks_for_choice
        and not page.literal
        and not 1 < len(page.study.variants) <= MOST_CONTENDERS
    ):
        raise InputError(f"asking which wins takes from 2 to {MOST_CONTENDERS} variants.")
    if stays and page.answer in UPDATE_FACTS and show.phase == "learn":
        raise InputError('the equation would give this away. Set phase = "move" in `show`.')
    if stays and any(page.answer in page.phrases(key) for key in BEFORE):
        raise InputError(f"the page gives this away, since it quotes {{{page.answer}}} before it asks.")


def _check_words(page: Page) -> None:
    for key in *BEFORE, *AFTER:
        with blaming(page.number, key):
            for phrase in page.phrases(key):
                look_up(phrase, page.facts)
                if page.study and page.answer and key in BEFORE:
                    raise InputError("the study runs after the prediction, so quote it in `explanation`.")
    if page.answer:
        with blaming(page.number, "answer"):
            _check_question(page)


def _at_fault(settings: PageSettings, key: str) -> str:
    """A shipped name is sound, and the lesson's own experiment has been checked, so then it must be `set`."""
    return "set" if settings.set and not isinstance(getattr(settings, key), dict) else key


def _page(number: int, table: Any, lesson: LessonSettings, path: Path, trust: bool) -> Page:
    with blaming(number):
        settings = validate(PageSettings, table)
    _check_keys(number, settings)
    _check_choices(number, settings)
    if settings.study is not None:
        with blaming(number, "study"):
            draft = _draft_of(settings.study, "studies")
        with blaming(number, _at_fault(settings, "study")):
            draft = admit(merge(draft, settings.set), path, trust)
            page = Page(number, settings, draft, make_study(draft))
    else:
        source = lesson.experiment if settings.experiment is None else settings.experiment
        with blaming(number, "experiment"):
            if source is None:
                raise InputError("give the lesson or this page an experiment, or the page a study.")
            draft = _draft_of(source, "presets")
        with blaming(number, _at_fault(settings, "experiment")):
            page = Page(number, settings, _experiment(merge(draft, settings.set), path, trust), None)
    _check_positions(page)
    _check_words(page)
    return page


def read_lesson(source: str | Path, trust: bool = False) -> Lesson:
    path = shipped("lessons").get(str(source), Path(source))
    settings = validate(LessonSettings, read_toml(path))
    if settings.experiment is not None:
        try:
            _experiment(_draft_of(settings.experiment, "presets"), path, trust)
        except InputError as error:
            raise type(error)(error.message, f"experiment.{error.key}".strip(".")) from None
    pages = (_page(number, table, settings, path, trust) for number, table in enumerate(settings.page, 1))
    name = str(source) if str(source) in shipped("lessons") else path.name
    return Lesson(name, settings.title, settings.summary, tuple(pages))
