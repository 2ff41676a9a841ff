import re
from pathlib import Path

import pytest

from engine.errors import InputError
from experiments.config.reading import Untrusted, shipped
from experiments.lessons.format import PageSettings, Position
from experiments.lessons.reading import read_lesson
from experiments.lessons.run_facts import RUN_FACTS
from experiments.lessons.study_facts import STUDY_FACTS
from experiments.lessons.text import as_html, fill

DOCS = (Path(__file__).parents[3] / "docs" / "lessons.md").read_text("utf-8")
HEAD = 'title = "T"\nexperiment = "frozen-lake"\n'
HEAD += '[[page]]\ntitle = "One"\ntext = "Fine."\n[[page]]\ntitle = "Two"\n'
ASKS = 'text = "x"\nquestion = "?"\n'


@pytest.fixture
def read(tmp_path):
    def call(text, trust=False):
        (tmp_path / "lesson.toml").write_text(text, "utf-8")
        return read_lesson(tmp_path / "lesson.toml", trust)

    return call


def test_each_lesson_asks_and_ends_with_something_to_try():
    lessons = list(map(read_lesson, shipped("lessons")))
    assert len(lessons) >= 14
    assert not shipped("lessons").keys() & (shipped("presets").keys() | shipped("studies").keys())
    for lesson in lessons:
        assert lesson.summary and any(page.answer for page in lesson.pages)
        assert "**Try this.**" in lesson.pages[-1].settings.text


def test_the_docs_name_every_key_and_fact():
    names = [
        *PageSettings.model_fields,
        *Position.model_fields,
        *RUN_FACTS,
        *STUDY_FACTS,
    ]
    assert [name for name in names if not re.search(f"`{name}[` ]", DOCS)] == []


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("", "page 2, text: this setting is required"),
        ('text = " "', "page 2, text: must not be empty"),
        ('txet = "x"', "page 2, txet: unknown setting. Did you mean text"),
        ('text = "{nwe}"', "page 2, text: there is no fact “nwe” .* Did you mean new"),
        ('text = "{q 3}"', "page 2, text: write “q STATE ACTION”"),
        ('text = "{new.__class__}"', "page 2, text: there is no fact"),
        ('text = "a { b"', "page 2, text: a { has no partner"),
        ('text = "x"\nshow.nth = -1', "page 2, show.nth: must be at least 0, not -1"),
        ('text = "x"\nshow.nth = 3', 'page 2, show.nth: there is only one "start"'),
        ('text = "x"\nshow.at = "gaol"', "page 2, show.at: must be 'start'"),
        ('text = "x"\nshow = { at = "sweep", phase = "move" }', "page 2, show.phase: no step"),
        ('text = "x"\nset.agent.gamma = 2', "page 2, set.agent.gamma: must be from 0 to 1"),
        ('text = "x"\nexperiment = "clif"', "page 2, experiment: .* Did you mean cliff"),
        ('text = "x"\nexperiment = 3', "page 2, experiment: must be a name or a table"),
        ('text = "x"\nstudy = "windy"\nset.seeds = 0', "page 2, set.seeds: must be at least 1"),
        ('text = "x"\nstudy = "windy"\nshow.at = "end"', "page 2, show: this is for a run"),
        ('text = "x"\nanswer = "new"', "page 2, answer: this goes with `question`"),
        (ASKS, "page 2, question: this goes with `answer`"),
        (ASKS + "answer = true", "page 2, answer: must be a fact"),
        (ASKS + 'answer = "action"', "page 2, answer: .* neither a number nor a choice"),
        (ASKS + 'answer = "new"\nshow.at = "reward"', "page 2, answer: the equation would give this away"),
        ('text = "{states}"\nquestion = "?"\nanswer = "states"', "page 2, answer: the page gives this away"),
        (ASKS + 'answer = "winner"\nstudy = "windy"', "page 2, answer: .* from 2 to 12 variants"),
        (
            'text = "{winner}"\nquestion = "?"\nanswer = "winner"\nstudy = "bins"',
            "page 2, text: the study runs",
        ),
    ],
)
def test_a_bad_page_is_named_with_its_key(read, rest, message):
    with pytest.raises(InputError, match=f"^{message}"):
        read(HEAD + rest)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "T"\npage = 3', "page: must be a list"),
        ('title = "T"\n[[page]]\ntitle = "a"\ntext = "b"', "page 1, experiment: give the lesson"),
        (HEAD.replace('experiment = "frozen-lake"', "experiment.episodes = 5"), "experiment.env.id: this"),
    ],
)
def test_a_bad_lesson_is_refused_with_its_key(read, text, message):
    with pytest.raises(InputError, match=f"^{message}"):
        read(text)


@pytest.mark.parametrize(
    "code",
    [
        'set.agent.file = "mine.py"',
        'experiment = { env.id = "Taxi-v4", agent.file = "mine.py" }',
        'study = "windy"\nset.variant = [{ agent.file = "mine.py" }]',
        'study = "windy"\nset.vary.agent.file = ["mine.py"]',
    ],
)
def test_code_needs_trust_wherever_it_is_named_and_is_found_beside_the_lesson(read, tmp_path, code):
    (tmp_path / "mine.py").write_text("def learn(q, step): pass")
    with pytest.raises(Untrusted):
        read(f'{HEAD}text = "x"\n{code}')
    assert "mine.py" in str(read(f'{HEAD}text = "x"\n{code}', trust=True).pages[1].draft)


def test_a_module_needs_trust_too(read):
    with pytest.raises(Untrusted):
        read(HEAD + 'text = "x"\nset.env.id = "mine:World-v0"')


def test_text_has_paragraphs_and_bold_but_never_a_tag():
    shown = as_html(fill('**a**\nb {{c}} { q  1 up }\n\n<img src="x"> {later}', {"q 1 up": "<i>"}))
    assert shown == "<p><b>a</b> b {c} &lt;i&gt;</p><p>&lt;img src=&quot;x&quot;&gt; …</p>"
