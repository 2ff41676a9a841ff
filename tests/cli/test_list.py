import json

from experiments.config.reading import load


def test_everything_is_listed_by_the_name_that_settings_take(tdlab):
    groups, text = json.loads(tdlab("list", "--json")[1]), tdlab("list")[1]
    assert {"Taxi-v4", "tdlab/Bandit-v0"} <= groups["environments"].keys()
    assert {"q-learning", "dyna-q"} <= groups["algorithms"].keys()
    assert {"frozen-lake", "lake-tutorial"} <= groups["presets"].keys()
    assert all(f"  {name} " in text for group in groups.values() for name in group)
    assert all(load(name).title == title for name, title in groups["presets"].items())


def test_presets_and_studies_never_share_a_name(tdlab):
    groups = json.loads(tdlab("list", "--json")[1])
    assert groups["studies"] and not groups["presets"].keys() & groups["studies"].keys()
