import json
import signal
from xml.etree import ElementTree

import pytest
from PIL import Image

from experiments.studies.runner import StudyRunner

SMALL = "compare", "cliff", "--set", "episodes=30", "--seeds", "4"
AGENT = "def learn(q, step):\n    print('hello')\n"


def test_json_has_a_mean_and_an_interval_of_each_score_for_each_point_of_the_grid(tdlab):
    status, out, _ = tdlab(*SMALL, "--vary", "agent.alpha=0.1,0.5", "--vary", "agent.gamma=0.9,1", "--json")
    variants = json.loads(out)["variants"]
    assert status == 0
    assert [v["name"] for v in variants] == [f"α = {a}, γ = {g}" for a in (0.1, 0.5) for g in (0.9, 1)]
    for variant in variants:
        assert variant["seeds"] == 4
        for score in "mean_reward", "final_reward", "greedy_reward":
            assert variant[f"{score}_ci"][0] <= variant[score] <= variant[f"{score}_ci"][1]


def test_one_seed_gives_what_train_gives_and_no_interval(tdlab):
    settings = "cliff", "--set", "episodes=30", "--set", "seed=9", "--json"
    (variant,) = json.loads(tdlab("compare", *settings, "--seeds", "1")[1])["variants"]
    trained = json.loads(tdlab("train", *settings)[1])
    assert variant["mean_reward"] == pytest.approx(trained["mean_reward"])
    assert variant["mean_reward_ci"] is None


def test_the_summary_names_the_winner(tdlab):
    status, out, err = tdlab("compare", "sarsa-vs-q", "--seeds", "60", "--workers", "1")
    assert (status, err) == (0, "")
    assert "Expected SARSA has the highest final reward, by more than noise." in out
    assert out.count("behind by") == 2
    assert "\nSARSA: the greedy policy circles until the step limit on " in out


def test_a_setting_that_every_variant_replaces_is_pointed_out(tdlab):
    status, _, err = tdlab(
        "compare", "windy", "--seeds", "1", "--set", "agent.algorithm=dyna-q", "--set", "seed=1"
    )
    assert (status, err) == (
        0,
        "tdlab: every variant sets agent.algorithm itself, so --set does not reach it.\n",
    )


def test_saved_results_print_and_export_as_the_study_did(tdlab, qapp, tmp_path):
    saved, first, second = (tmp_path / name for name in ("s.tdlab", "1.csv", "2.csv"))
    ran = tdlab(
        *SMALL,
        "--set",
        "title=<b>A&B</b>",
        "--save",
        saved,
        "--csv",
        first,
        "--plot",
        tmp_path / "p.png",
        "--json",
    )
    assert tdlab("compare", saved, "--csv", second, "--plot", tmp_path / "p.svg", "--json") == ran
    assert first.read_bytes() == second.read_bytes()
    assert "<b>A&B</b>" in [
        text.text for text in ElementTree.parse(tmp_path / "p.svg").iterfind(".//{*}text")
    ]
    with Image.open(tmp_path / "p.png") as picture:
        assert len(picture.getcolors(10**6)) > 50
    assert tdlab("compare", saved, "--seeds", "9")[0] == 2


def test_ctrl_c_saves_the_finished_runs(tdlab, tmp_path, monkeypatch):
    wait, pressed = StudyRunner.wait, []

    def wait_and_press(runner, seconds):
        if not pressed and runner.results and runner.results.finished:
            pressed.append(True)
            signal.raise_signal(signal.SIGINT)
        return wait(runner, seconds)

    monkeypatch.setattr(StudyRunner, "wait", wait_and_press)
    status, out, err = tdlab("compare", "bandits", "--seeds", "1000000", "--save", tmp_path / "s.tdlab")
    assert (status, out) == (130, "") and "Saved to" in err
    saved = json.loads(tdlab("compare", tmp_path / "s.tdlab", "--json")[1])
    assert not saved["complete"] and saved["variants"][0]["seeds"] > 0


def test_a_files_agent_needs_trust_and_what_it_prints_stays_out_of_the_json(capfd, tmp_path):
    from cli.app import run

    (tmp_path / "mine.py").write_text(AGENT)
    (tmp_path / "s.toml").write_text(
        'episodes = 1\nseeds = 1\nenv.id = "FrozenLake-v1"\nvary.agent.file = ["mine.py"]'
    )
    for trust, status in ([], 2), (["--trust"], 0):
        with pytest.raises(SystemExit, match=str(status)):
            run(["compare", str(tmp_path / "s.toml"), "--json", *trust])
    out, err = capfd.readouterr()
    assert json.loads(out)["variants"][0]["name"] == "mine.py"
    assert "--trust" in err and "hello" in err


def test_a_typed_agent_needs_no_trust_and_failing_on_every_seed_is_an_error(tdlab, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("def learn(q, step):\n    q[99, 0] = 1\n")
    monkeypatch.chdir(tmp_path)
    status, _, err = tdlab(*SMALL, "--vary", "agent.file=mine.py", "--workers", "1")
    assert status == 2 and "4 runs failed" in err and "line 2" in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["bandit"], "Did you mean bandits?"),
        (["cliff", "--vary", "agent.alpha"], "KEY=A,B,C"),
        (["cliff", "--vary", "agent.alpha="], "give a list"),
        (["cliff", "--vary", "agent.n=1", "--vary", "agent.n=2"], "varied twice"),
        (["cliff", "--vary", "agent.algorithm=sarsa,sarsaa"], "Did you mean sarsa?"),
        (["bandits", "--seeds", "0"], "at least 1"),
        (["bandits", "--seeds", "4000000"], "limit of 10,000,000"),
        (["bandits", "--workers", "0"], "--workers"),
        (["bandits", "--workers", "1", "--cluster", "never used"], "not both"),
        (["bandits", "--save", "results.txt"], ".tdlab"),
        (["bandits", "--plot", "plot.gif"], ".png or .svg"),
        (["bandits", "--csv", "no/such/folder.csv"], "no folder"),
    ],
)
def test_bad_input_gets_one_message(tdlab, arguments, words):
    status, out, err = tdlab("compare", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err
