import json

import numpy as np
import pytest

from engine.errors import InputError
from experiments.config.reading import check, read_draft
from experiments.runs.run import Run
from experiments.studies.lines import lines_of, places_of
from experiments.studies.notation import parse_changes, spell_changes
from experiments.studies.reduction import episodes_to_reach
from experiments.studies.study import make_study
from experiments.studies.variable_settings import variable_settings

CLIFF = {"env": {"id": "CliffWalking-v1"}, "episodes": 60, "seeds": 2}
OWN = [
    {"name": "A", "vary": {"agent": {"alpha": [0.5, 0.1]}}},
    {"name": "level"},
    {"name": "B", "agent.algorithm": "sarsa", "vary.exploration.epsilon": [0.1, 0.2, 0.4]},
]


def drawn(**study):
    return [tuple(line) for line in lines_of(make_study(CLIFF | study))]


def test_each_variant_gets_a_line_through_the_varied_number():
    variants = [{"name": "Q"}, {"name": "S", "agent.algorithm": "sarsa"}]
    assert drawn(variant=variants, vary={"agent.alpha": [0.5, 0.1]}) == [
        ("Q", "α", (0.1, 0.5), (1, 0)),
        ("S", "α", (0.1, 0.5), (3, 2)),
    ]


def test_a_count_names_the_lines_whichever_comes_first_and_two_fractions_make_none():
    lines = drawn(vary={"agent.alpha": [0.1, 0.5], "agent.n": [1, 2, 4]})
    assert lines[1] == ("n = 2", "α", (0.1, 0.5), (1, 4))
    assert drawn(vary={"agent.alpha": [0.1, 0.5], "agent.gamma": [0.9, 1]}) == []
    assert drawn(variant=[{"name": "one"}, {"name": "other"}]) == []


def test_variants_can_each_vary_a_number_of_their_own():
    study = make_study(CLIFF | {"variant": OWN})
    assert [v.name for v in study.variants[:4]] == ["A, α = 0.5", "A, α = 0.1", "level", "B, ε = 0.1"]
    last = study.variants[-1].experiment
    assert (last.agent.algorithm, last.exploration.epsilon) == ("sarsa", 0.4)
    assert drawn(variant=OWN) == [
        ("A", "α", (0.1, 0.5), (1, 0)),
        ("level", "", (), (2,)),
        ("B", "ε", (0.1, 0.2, 0.4), (3, 4, 5)),
    ]
    assert drawn(variant=[parse_changes(spell_changes(variant)) for variant in OWN]) == drawn(variant=OWN)


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        ({"variant": [{"vary.agent.file": ["code.py"]}]}, "a list of numbers"),
        ({"variant": [{"vary.agent.alpha": 0.1}]}, "a list of numbers"),
        ({"variant": [{"vary.agent.alpha": [0.1, 0.1]}]}, "there twice"),
        ({"variant": [{"vary.agent.alpha": [0.1], "vary.agent.n": [1]}]}, "only one"),
        ({"variant": OWN, "vary": {"agent.gamma": [0.9]}}, "of their own"),
        ({"score": "episodes_to_reach"}, "set reach"),
    ],
)
def test_a_study_that_cannot_be_drawn_or_scored_says_why(study, cause):
    with pytest.raises(InputError, match=cause):
        make_study(CLIFF | study)


@pytest.mark.parametrize(
    ("values", "places", "remark"),
    [
        ([1 / 16, 1 / 4, 1], [0, 0.5, 1], "logarithmic"),
        ([0.1, 0.4, 0.7, 1], [0, 1 / 3, 2 / 3, 1], ""),
        ([0, 0.25, 1], [0, 0.25, 1], ""),
        ([0, 0.001, 0.01, 0.1], [0, 1 / 3, 2 / 3, 1], "not to scale"),
    ],
)
def test_the_axis_is_logarithmic_where_that_spreads_the_values_better(values, places, remark):
    found = places_of(np.array(values))
    assert (found[0].tolist(), found[1]) == (pytest.approx(places), remark)


def test_a_target_is_reached_when_a_whole_window_of_episodes_is_as_high():
    rewards = np.array([1.0, 0, 0, 1, 1, 0])
    assert [episodes_to_reach(rewards, 1, over) for over in (1, 2, 3, 7)] == [1, 5, None, None]
    assert episodes_to_reach(rewards, 0.5, 3) == 5


def test_a_saved_study_is_ranked_again_by_any_score_that_it_holds(tdlab, tmp_path):
    saved = tmp_path / "cliff.tdlab"
    settings = ["--set", "episodes=60", "--set", "reach=-150", "--vary", "agent.alpha=0,0.9"]
    status, text, _ = tdlab("compare", "cliff", *settings, "--seeds", 1, "--save", saved)
    assert status == 0 and "−150 over 6 episodes. 1 run (1 of “α = 0”) never reached it" in text
    run = Run(check({"env": CLIFF["env"], "episodes": 60, "agent": {"alpha": 0.9}}), "python")
    run.advance()
    rewards = run.branch.log.reward[:60]
    needed = next(n for n in range(6, 61) if rewards[n - 6 : n].mean() >= -150)
    first = json.loads(tdlab("compare", saved, "--json")[1])
    assert first["score"] == "episodes_to_reach"
    assert [variant["episodes_to_reach"] for variant in first["variants"]] == [60, needed]
    again = json.loads(tdlab("compare", saved, "--rank-by", "later_length", "--json")[1])
    assert again["score"] == "later_length" and again["verdict"].startswith("α = 0.9 has the lowest")
    status, _, error = tdlab("compare", saved, "--rank-by", "final_error")
    assert status == 2 and "hold no final_error" in error


@pytest.mark.parametrize("preset", ["frozen-lake", "cart-pole", "recycling-robot"])
def test_every_setting_on_offer_can_be_varied(preset):
    base = read_draft(preset)
    offered = variable_settings(base)
    assert {"agent.alpha.start", "exploration.epsilon.over", "episodes", "env.id"} <= offered.keys()
    assert ("env.map" in offered) == (preset == "frozen-lake")
    for key, setting in offered.items():
        if setting.value is not None:
            assert len(make_study(base | {"vary": {key: [setting.value]}}).variants) == 1
