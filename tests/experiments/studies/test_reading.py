import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from experiments.config.reading import Untrusted
from experiments.studies.notation import parse_changes, parse_values, spell, spell_changes
from experiments.studies.reading import is_study, load_study

ENV = 'env.id = "FrozenLake-v1"\n'


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "study.toml").write_text(ENV + text, encoding="utf-8")
        return tmp_path / "study.toml"

    return write


def test_a_study_is_told_from_an_experiment():
    assert is_study({"variant": []}) and is_study({"seeds": 3}) and is_study({"vary": {}})
    assert not is_study({"seed": 3, "env": {"id": "Taxi-v4"}})


def test_variants_and_sweeps_make_a_grid_with_the_last_fastest(file):
    path = file(
        '[vary]\nagent.gamma = [0.5, 1]\n[[variant]]\nname = "A"\n[[variant]]\nagent.algorithm = "sarsa"'
    )
    study = load_study(path)
    assert [v.name for v in study.variants] == ["A, γ = 0.5", "A, γ = 1", "sarsa, γ = 0.5", "sarsa, γ = 1"]
    settings = [(v.experiment.agent.algorithm, v.experiment.agent.gamma) for v in study.variants]
    assert settings == [("q-learning", 0.5), ("q-learning", 1), ("sarsa", 0.5), ("sarsa", 1)]
    assert study.axes == (("variant", ("A", "sarsa")), ("γ", ("0.5", "1")))


def test_what_is_typed_goes_beneath_the_variants_and_replaces_a_sweep():
    study = load_study("bandits", ["seed=5", "agent.alpha=0.2"], ["exploration.epsilon=.5,1"], seeds=3)
    assert study.seeds == range(5, 8)
    assert [(v.experiment.agent.alpha, v.experiment.exploration.epsilon) for v in study.variants] == [
        (0.2, 0.5),
        (0.2, 1),
    ]


def test_a_schedule_or_a_part_of_one_can_be_varied():
    whole = load_study("cliff", vary=['agent.alpha=1/n, {shape = "linear", start = 1, over = 0.5}'])
    assert [whole.variants[0].experiment.agent.alpha, whole.variants[1].experiment.agent.alpha.over] == [
        "1/n",
        0.5,
    ]
    part = load_study("lake-decayed", vary=["exploration.epsilon.rate=0.9,0.99"]).variants[1]
    assert (part.experiment.exploration.epsilon.rate, part.experiment.exploration.epsilon.end) == (0.99, 0.01)


@pytest.mark.parametrize("text", ['[[variant]]\nenv.map = "m.txt"', '[vary]\n"env.map" = ["m.txt"]'])
def test_a_variants_map_is_found_beside_the_study(file, tmp_path, text):
    (tmp_path / "m.txt").write_text("SF\nHG\n")
    (variant,) = load_study(file(text)).variants
    assert (variant.name, variant.experiment.env.map) == ("m.txt", ["SF", "HG"])


@pytest.mark.parametrize(
    "text",
    [
        'agent.file = "mine.py"',
        '[[variant]]\nagent.file = "mine.py"',
        '[[variant]]\n"agent.file" = "mine.py"',
        '[vary]\nagent.file = ["mine.py"]',
        '[vary]\nagent = [{ file = "mine.py" }]',
        '[vary]\nenv.id = ["Taxi-v4", "mine:Own-v0"]',
    ],
)
def test_code_named_anywhere_in_a_study_needs_trust(file, agent_file, text):
    agent_file()
    with pytest.raises(Untrusted, match="mine"):
        load_study(file(text))
    assert load_study(file(text), trust=True).variants


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seeds = 0", "seeds: must be at least 1"),
        ("seeds = 5000001\nvary.agent.n = [1, 2]", "past the limit of 10,000,000"),
        (
            f"seeds = 1\nvary.agent.n = {list(range(40))}\nvary.agent.bonus = {list(range(40))}",
            "1,600 variants",
        ),
        (f"seed = {2**63 - 2}", "seed: must be below"),
        ('measures = ["rewards"]', "Did you mean reward"),
        ('score = "best"', "score: there is no best"),
        ("[[variants]]", "Did you mean variant"),
        ("[variant]", "variant: must be a list"),
        ("[[variant]]\nname = 3", "must be some text"),
        ('[[variant]]\nname = "A"\n[[variant]]\nname = "A"', "“A” is there twice"),
        ('[[variant]]\nname = "B"\nagent.alpha = 2', "agent.alpha: must be from 0 to 1.*“B”"),
        ("[[variant]]\nseed = 2", "all variants share this"),
        ("vary.agent.alpha = 0.1", "vary.agent.alpha: give a list"),
        ("vary.alpha = [0.1]", "Did you mean agent.alpha"),
    ],
)
def test_a_mistake_is_named(file, text, words):
    with pytest.raises(InputError, match=words):
        load_study(file(text))


values = st.recursive(
    st.booleans() | st.integers(-99, 99) | st.floats(-1e9, 1e9) | st.text("ab1 ,='\"[{\\/.α"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["start", "end"]), inner),
    max_leaves=6,
)


@given(st.lists(values, max_size=4))
def test_values_survive_being_spelled_on_one_line(given_values):
    assert parse_values(", ".join(map(spell, given_values))) == given_values
    changes = {f"env.options.o{i}": value for i, value in enumerate(given_values)}
    assert parse_changes(spell_changes(changes)) == changes
