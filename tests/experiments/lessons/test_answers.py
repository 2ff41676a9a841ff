import pytest

from engine.errors import InputError
from experiments.lessons.facts import Value, compute, figure
from experiments.lessons.format import Position
from experiments.lessons.marking import mark, read_number
from experiments.lessons.run_facts import RUN_FACTS, Standpoint
from experiments.lessons.study_facts import STUDY_FACTS, TOO_CLOSE
from experiments.runs.run import Run
from experiments.studies.runner import run_study
from experiments.studies.study import make_study


@pytest.fixture
def lake(make_experiment):
    settings = "env.options.is_slippery=false", "agent.alpha=0.5", "agent.gamma=0.9", "episodes=400"
    return Run(make_experiment("FrozenLake-v1", *settings, "exploration.epsilon=1.0"))


def fact(run, phrase, **position):
    return compute(phrase, RUN_FACTS, Standpoint(run, Position(**position)))


def test_a_run_is_computed_no_further_than_its_spot(lake):
    assert fact(lake, "goals", at="reward").number == 1
    assert lake.branch.steps == lake.steps and lake.branch.log.reward[lake.episodes - 1] == 1


def test_facts_read_the_table_that_the_phase_shows(lake):
    assert fact(lake, "q here right", at="goal", phase="move").number == 0
    assert fact(lake, "q here right", at="goal").number == 0.5
    assert fact(lake, "value 14", at="goal", nth=2).number == 0.75


def test_every_tied_action_is_right(lake):
    assert fact(lake, "exact_best 0").right == ("down", "right")


def test_a_reveal_keeps_what_it_does_not_say_but_tells_the_whole_step():
    show = Position(at="goal", nth=3, phase="move", select=2)
    assert show.changed_by(Position()) == Position(at="goal", nth=3, select=2)
    assert show.changed_by(Position(at="episode")).place[:2] == ("episode", 1)


@pytest.mark.parametrize(
    ("phrase", "position", "message"),
    [
        ("new", {}, "no step has been taken"),
        ("value 16", {}, "a state must be a number from 0 to 15"),
        ("q 0 lfet", {}, "Did you mean left"),
        ("states", {"select": 99}, "a state must be"),
        ("states", {"at": "slip"}, "the run has 0 slips, so there is no number 1"),
        ("states", {"at": "episode", "nth": 401}, "the run has 400 episodes"),
        ("states", {"at": "sweep", "nth": 8}, "the planning has 7 sweeps"),
    ],
)
def test_what_a_run_lacks_is_said_plainly(lake, phrase, position, message):
    with pytest.raises(InputError, match=message):
        fact(lake, phrase, **position)


def test_nobody_wins_by_a_lead_within_noise():
    draft = {"env": {"id": "tdlab/Bandit-v0"}, "episodes": 100, "seeds": 40, "measures": ["reward"]}
    results = run_study(make_study(draft | {"vary": {"exploration.epsilon": [0.1, 0.101, 1.0]}}), 1)
    answer = compute("winner", STUDY_FACTS, results)
    grades = [mark(option, answer).grade for option in answer.options]
    assert grades == ["close", "close", "wrong", "right"] and answer.right == (TOO_CLOSE,)


@pytest.mark.parametrize(
    ("typed", "value"),
    [(".5", 0.5), (" 0,225 ", 0.225), ("1 / 4", 0.25), ("25 %", 0.25), ("−1,200", -1200), ("1e-3", 0.001)],
)
def test_numbers_are_read_as_people_type_them(typed, value):
    assert read_number(typed) == value


@pytest.mark.parametrize("typed", ["", "half", "1/0", "nan", "inf", "1,2,3", "%"])
def test_anything_else_is_no_number(typed):
    with pytest.raises(InputError):
        read_number(typed)


@pytest.mark.parametrize(
    ("typed", "answer", "within", "grade"),
    [
        ("0.59", figure(0.59049), None, "right"),
        ("0.53", figure(0.59049), None, "wrong"),
        ("0.53", figure(0.59049), 0.1, "close"),
        ("0", figure(0), None, "right"),
        ("311", figure(310), 5, "close"),
        ("33", figure(1 / 3, is_share=True), None, "right"),
        ("up", Value("left", right=("left",)), None, "wrong"),
        (None, figure(1), None, "skipped"),
    ],
)
def test_a_prediction_is_graded_against_the_computed_answer(typed, answer, within, grade):
    result = mark(typed, answer, within)
    assert result.grade == grade and answer.text in result.sentence
