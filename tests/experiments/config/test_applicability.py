import pytest

from engine.errors import InputError
from experiments.config.applicability import why_unread
from experiments.config.env_specs import spec_of
from experiments.config.reading import apply_settings, check, load
from experiments.studies.reading import load_study

EXPLORATION = "exploration.epsilon"
SOFTMAX = "exploration.strategy=softmax"


def exported(env_id, **options):
    """As format 1 stores an experiment: every setting spelled out, but the options as they were given."""
    draft = check({"env": {"id": env_id}}).to_dict()
    return draft | {"env": draft["env"] | {"options": options}}


@pytest.mark.parametrize(
    ("preset", "settings", "way_out"),
    [
        ("taxi", [f"{EXPLORATION}.rate=0.99"], f"{EXPLORATION}.shape to geometric"),
        ("frozen-lake", [f"{EXPLORATION}.rate=0.001"], f"{EXPLORATION}.shape to linear"),
        ("frozen-lake", ["agent.alpha.rate=0.0001"], "agent.alpha.shape to linear"),
        ("lake-decayed", [f"{EXPLORATION}.shape=linear"], "geometric. Or give a small rate"),
        ("lake-decayed", [f"{EXPLORATION}.shape=exponential"], "geometric. Or give a small rate"),
        ("lake-goals-and-holes", [f"{EXPLORATION}.shape=geometric"], "each step.*Or give a factor"),
        (
            "cliff",
            [SOFTMAX, 'exploration.temperature={shape="linear", start=2, end=0.1, rate=0.995}'],
            "temperature.shape to geometric",
        ),
    ],
)
def test_a_rate_that_was_meant_for_another_shape_is_refused_with_the_way_out(preset, settings, way_out):
    with pytest.raises(InputError, match=way_out):
        load(preset, settings)


@pytest.mark.parametrize("order", [1, -1])
def test_a_rate_and_its_shape_may_come_in_either_order(order):
    epsilon = load(
        "taxi", [f"{EXPLORATION}.rate=0.99", f"{EXPLORATION}.shape=geometric"][::order]
    ).exploration.epsilon
    assert (epsilon.shape, epsilon.rate, epsilon.start) == ("geometric", 0.99, 1)


def test_a_sweep_over_such_a_rate_is_refused_and_its_way_out_works():
    vary = [f"{EXPLORATION}.rate=0.99,0.999"]
    with pytest.raises(InputError, match="shape to geometric"):
        load_study("taxi", vary=vary)
    variants = load_study("taxi", [f"{EXPLORATION}.shape=geometric"], vary).variants
    assert [variant.experiment.exploration.epsilon.rate for variant in variants] == [0.99, 0.999]


def test_a_stored_schedule_opens_however_quickly_it_falls_but_cannot_be_made_so():
    stored = exported("Taxi-v4")
    with pytest.raises(InputError, match="shape to geometric"):
        check(apply_settings(stored, [f"{EXPLORATION}.rate=0.99"]))
    stored["exploration"]["epsilon"] = {"shape": "linear", "start": 1.0, "rate": 0.99}
    assert check(apply_settings(stored, ["seed=3"])).exploration.epsilon.rate == 0.99


def pays_extra(experiment):
    """Only a dealt 21 that pays 1.5 can make sticking worth more than 1."""
    model = spec_of(experiment.env).model
    return (model.probability * model.reward).sum(axis=2).max() > 1.01


def test_natural_pays_unless_the_textbook_rules_are_asked_for_too():
    assert pays_extra(load("blackjack", ["env.options.natural=true"]))
    assert not pays_extra(load("blackjack", ["env.options.natural=false"]))
    with pytest.raises(InputError, match="natural: it acts only with sab = false"):
        load("blackjack", ["env.options.natural=true", "env.options.sab=true"])


@pytest.mark.parametrize("options", [{"natural": True}, {"natural": True, "sab": True}])
def test_a_stored_experiment_keeps_the_rules_that_it_ran_under(options):
    stored = exported("Blackjack-v1", **options)
    assert not pays_extra(check(stored))
    assert not pays_extra(check(apply_settings(stored, ["env.max_steps=50"])))


def test_natural_can_be_set_on_a_stored_experiment_and_is_stored_in_turn():
    changed = check(apply_settings(exported("Blackjack-v1"), ["env.options.natural=true"]))
    assert pays_extra(changed) and check(changed.to_dict()) == changed


@pytest.mark.parametrize(
    ("option", "switch"), [("rainy_probability", "is_rainy"), ("fickle_probability", "fickle_passenger")]
)
def test_a_probability_turns_on_what_it_is_the_probability_of(option, switch):
    assert load("taxi", [f"env.options.{option}=0.5"]).env.options == {option: 0.5, switch: True}
    assert not check(exported("Taxi-v4", **{option: 0.5})).env.options.get(switch)
    study = load_study("taxi", [f"env.options.{option}=0.5"], [f"env.options.{switch}=true,false"])
    assert [variant.experiment.env.options[switch] for variant in study.variants] == [True, False]


@pytest.mark.parametrize(
    ("env_id", "setting", "idle_with", "read_with", "reason"),
    [
        ("Taxi-v4", "agent.n=3", [], ["agent.algorithm=n-step-sarsa"], "belongs to n-step-sarsa"),
        ("Taxi-v4", "agent.lambda=0.9", [], ["agent.algorithm=q-lambda"], "algorithm is q-learning"),
        ("Taxi-v4", "agent.algorithm=sarsa", ["agent.file=mine.py"], [], "file replaces"),
        ("Taxi-v4", f"{EXPLORATION}.end=0.1", [SOFTMAX], [], "this is softmax"),
        ("Taxi-v4", "exploration.temperature=1", [], [SOFTMAX], "strategy softmax"),
        (
            "Taxi-v4",
            "env.options.rainy_probability=0.5",
            ["env.options.is_rainy=false"],
            [],
            "is_rainy = true",
        ),
        (
            "FrozenLake-v1",
            "env.options.success_rate=0.5",
            ["env.options.is_slippery=false"],
            [],
            "is_slippery",
        ),
        ("FrozenLake-v1", "env.options.map_name=8x8", ['env.map=["SG"]'], [], "env.map gives"),
        ("tdlab/Bandit-v0", "env.options.arms=5", ["env.options.means=[1, 2]"], [], "2 arms"),
        ("tdlab/DynaMaze-v0", "env.options.hole_reward=-1", [], ['env.map=["SHG"]'], "no hole"),
    ],
)
def test_a_setting_that_nothing_reads_has_a_reason(
    make_experiment, env_id, setting, idle_with, read_with, reason
):
    key = setting.partition("=")[0]
    idle, read = (make_experiment(env_id, setting, *others) for others in (idle_with, read_with))
    assert reason in why_unread(idle, key) and not why_unread(read, key)
