import json
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from experiments.studies import results_file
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
        for score in "mean_reward", "final_reward", "greedy_reward", "greedy_steps":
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
    assert "“Expected SARSA” has the highest final reward, by more than noise." in out
    assert out.count("behind by") == 2
    assert "\nSARSA: the greedy policy circles until the step limit on " in out


@pytest.mark.parametrize(
    ("arguments", "unreached"),
    [
        (["sarsa-vs-q", "--set", "agent.algorithm=dyna-q"], "agent.algorithm"),
        (["sarsa-vs-q", "--set", 'agent={algorithm="dyna-q"}'], "agent.algorithm"),
        (["cliff", "--vary", "agent.alpha=0.1,0.2", "--set", "agent.alpha=0.3"], "agent.alpha"),
        (["cliff", "--vary", "agent.alpha=0.1,0.2", "--set", "agent.alpha.end=0.01"], "agent.alpha.end"),
        (["cliff", "--vary", "agent.alpha.end=0.01,0.02", "--set", "agent.alpha.start=0.3"], None),
        (["sarsa-vs-q", "--set", "agent.alpha=0.3"], None),
    ],
)
def test_a_setting_is_pointed_out_just_where_every_variant_replaces_it(tdlab, arguments, unreached):
    status, _, err = tdlab("compare", *arguments, "--seeds", "1", "--set", "episodes=5")
    warning = f"tdlab: every variant sets {unreached} itself, so --set does not reach it.\n"
    assert (status, err) == (0, warning if unreached else "")


def test_setting_what_a_study_varies_narrows_it_to_that_value(tdlab):
    status, out, err = tdlab(
        "compare", "windy", "--seeds", "1", "--set", "agent.algorithm=q-learning", "--json"
    )
    assert (status, err, [v["name"] for v in json.loads(out)["variants"]]) == (0, "", ["q-learning"])


def test_a_variant_whose_own_setting_is_varied_away_is_pointed_out(tdlab):
    out = tdlab("compare", "random-walk", "--seeds", "1", "--vary", "agent.alpha=0.2")[1]
    assert "In “TD, α 0.05” and 2 other variants, the varied agent.alpha replaces" in out


def test_a_setting_that_no_variant_reads_is_pointed_out(tdlab):
    planning = "--vary", "agent.planning_steps=0,5"
    _, out, err = tdlab(*SMALL, *planning, "--set", "agent.lambda=0.5")
    assert "Varying agent.planning_steps has no effect" in out and "agent.lambda has no effect" in err
    assert "best" not in out and out.count("tied") == 2
    assert "no effect" not in tdlab(*SMALL, *planning, "--vary", "agent.algorithm=sarsa,dyna-q")[1]


def test_what_is_replaced_is_kept(tdlab, qapp, tmp_path):
    files = {"--save": tmp_path / "s.tdlab", "--csv": tmp_path / "s.csv", "--plot": tmp_path / "s.svg"}
    for option, path in files.items():
        path.write_text(option)
    status, _, err = tdlab(*SMALL, *(word for pair in files.items() for word in pair))
    kept = [Path(line.partition(" is kept as ")[2]).read_text() for line in err.splitlines()]
    assert (status, kept) == (0, list(files))


def test_ctrl_c_between_the_last_run_and_the_save_loses_nothing(tdlab, tmp_path, monkeypatch):
    save = results_file.save_results
    monkeypatch.setattr(
        results_file, "save_results", lambda *given: (signal.raise_signal(signal.SIGINT), save(*given))
    )
    status, _, err = tdlab(*SMALL, "--save", tmp_path / "s.tdlab")
    assert status == 130 and "Saved to" in err
    assert results_file.open_results(tmp_path / "s.tdlab").is_complete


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


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_saves_the_finished_runs(tdlab, tmp_path, monkeypatch, presses):
    wait, pressed = StudyRunner.wait, []

    def wait_and_press(runner, seconds):
        if not pressed and runner.results and runner.results.finished:
            pressed.append(True)
            for _ in range(presses):
                signal.raise_signal(signal.SIGINT)
        return wait(runner, seconds)

    monkeypatch.setattr(StudyRunner, "wait", wait_and_press)
    status, out, err = tdlab("compare", "bandits", "--seeds", "1000000", "--save", tmp_path / "s.tdlab")
    assert (status, out) == (130, "") and "Saved to" in err
    saved = json.loads(tdlab("compare", tmp_path / "s.tdlab", "--json")[1])
    assert saved["provisional"] and not saved["complete"] and saved["variants"][0]["seeds"] > 0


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
