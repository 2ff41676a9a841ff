import pytest

from engine.errors import InputError
from experiments.lessons.lesson import AFTER
from experiments.lessons.marking import mark
from experiments.lessons.reading import read_lesson
from experiments.lessons.text import as_html, fill, placeholders

HEAD = 'title = "T"\nexperiment = "frozen-lake"\n[[page]]\ntitle = "a"\ntext = "b"\nquestion = "?"\n'


@pytest.fixture
def page_with(tmp_path):
    def read(keys):
        (tmp_path / "lesson.toml").write_text(HEAD + keys, "utf-8")
        return read_lesson(tmp_path / "lesson.toml").pages[0]

    return read


@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        ("answer = 0", "0", "1"),
        ("answer = 0.25", "1/4", "0.3"),
        ('choices = ["reward", "a  b"]\nanswer = "a  b"', "a  b", "reward"),
        ('choices = ["reward", "new"]\nanswer = "reward"\nstudy = "windy"', "reward", "new"),
    ],
)
def test_a_written_answer_is_marked_without_a_run(page_with, keys, right, wrong):
    page = page_with(keys)
    answer = page.figures(AFTER, None)[page.answer]
    assert [mark(each, answer).grade for each in (right, wrong)] == ["right", "wrong"]


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ('choices = ["a", "b"]\nanswer = "c"', "answer: must be the text of one"),
        ('choices = ["1", "2"]\nanswer = 1', "answer: must be the text of one"),
        ('choices = ["a", "a"]\nanswer = "a"', "choices: two of them"),
        ("answer = nan", "answer: must be a fact"),
    ],
)
def test_a_question_that_nobody_could_get_right_is_refused(page_with, keys, fault):
    with pytest.raises(InputError, match=fault):
        page_with(keys)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("So:\n- a\n  b\n- <c>", "<p>So:</p><ul><li>a b</li><li>&lt;c&gt;</li></ul>"),
        ("1. a\n2. b", "<ol><li>a</li><li>b</li></ol>"),
        ("It costs\n1. Then $5 or $6", "<p>It costs 1. Then $5 or $6</p>"),
        (r"$$\gamma^2 r_{t+1} < \Delta$$", "<p><i>γ<sup>2</sup> r<sub>t+1</sub> &lt; Δ</i></p>"),
        (r"$$\frac{1}{1-\lambda} \odd$$", r"<p><i>1/(1−λ) \odd</i></p>"),
    ],
)
def test_lists_and_formulas(text, shown):
    assert not placeholders(text) and as_html(fill(text, {})) == shown


def test_a_formula_may_be_nested_without_end():
    assert "x" in as_html("$$" + "{_" * 2000 + "x$$")
