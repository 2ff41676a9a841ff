import re
from pathlib import Path

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from experiments.config.reading import shipped
from experiments.lessons.text import UNKNOWN
from gui.lessons.tab import PAGE_PANEL
from gui.window.tabs import COMPARE, LESSONS, WATCH

# Each is worked by hand, solved exactly, or known from an independent implementation. A guess, marked ~,
# must be close; the others must be right. None stands for a figure that only this seed's run can give.
PREDICTIONS = {
    "01-one-update": [0.5 * 1, 0.5 * 0.9 * 0.5, 0.5 + 0.5 * (1 - 0.5)],
    "02-discount": [0.9**5, 0.5**5, "up"],
    "03-slippery-ice": ["1/3", "left", 0.740165],
    "04-bandits": [1.85 + (2.96 - 1.85) / 6, "ε = 0.1", "ε = 0.01"],
    "05-epsilon": ["~0.68", "~0.018"],
    "06-value-iteration": [0.9, 6 + 1, "1/3"],
    "07-td-and-monte-carlo": ["4/6", 1, 0.5 + 0.1 * (0 - 0.5), "TD, α 0.05"],
    "08-cliff": [-13, "SARSA"],
    "09-maximisation-bias": ["right", "~6%", "Double Q-learning"],
    "10-dyna": [1, None, "~17"],
    "11-cart-pole": ["~499", "162 boxes"],
    "12-mountain-car": [0, 0.2 * -1, None, "Start at 0, ε = 0"],
    "13-bellman-equation": [-2 / 4, 0.9 * 10, 0.9 * 8.79, 10 / (1 - 0.9**5)],
    "14-policy-iteration": [(-1 - 3 * 2) / 4, "left", -3, (-2 - 3) / 4],
    "15-blackjack": [None, "~0.43", "stick", "Weighted"],
    "16-n-step-and-traces": [3, 0.5 * 0.25, "n = 4"],
    "17-changing-world": [0.95**15, "Dyna-Q+"],
    "18-generalising": [100, "Ten groups", "A table"],
    "19-tile-coding": [0.5 * -1, None, "Eight grids of 8 × 8"],
    "20-deadly-triad": [None, "No bootstrapping: Monte Carlo"],
    "21-dqn": [None, "With replay", 100],
    "22-policy-gradients": [None, "With a baseline, α 2⁻⁹ and β 2⁻⁶"],
}
DOCS = Path(__file__).parents[3] / "docs" / "lessons.md"


class Student:
    def __init__(self, user):
        self.user, self.window = user, user.window
        self.window.tabs.show_tab(LESSONS)
        self.tab = self.window.tabs.lessons
        self.panel, self.box, self.watch = self.tab.panel, self.tab.panel.box, self.tab.watch
        self.watch.runs.crashed.connect(user.faults.append)

    def settle(self):
        self.user.qtbot.waitUntil(
            lambda: self.watch.runs.is_idle if self.tab.shows_run else not self.tab.study.is_running,
            timeout=120_000,  # a study may have to compile first
        )

    def press(self, *keys):
        for key in keys:
            self.user.press(key)
            self.settle()

    def open(self, source):
        self.user.open(source)
        self.settle()

    def predict(self, prediction):
        """By keyboard, from wherever the page has put the focus."""
        if prediction is None:
            self.user.click(self.box.skip)
        elif self.box.choices:
            for _ in range([choice.text() for choice in self.box.choices].index(prediction)):
                self.press("Down")
            self.press("Return")
        else:
            QTest.keyClicks(QApplication.focusWidget(), str(prediction).removeprefix("~"))
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
        self.settle()

    def go_through(self, predictions):
        """To the last page."""
        waiting = list(predictions)
        for page in self.tab.lesson.pages:
            assert self.tab.page is page and self.tab.shows_run == (page.study is None)
            if page.answer:
                assert self.panel.explanation.isHidden() and self.box.verdict.isHidden()
                assert not self.tab.study.view.isVisible() and not self.window.controls.step.isEnabled()
                self.predict(prediction := waiting.pop(0))
                wanted = (
                    ["skipped"] if prediction is None else ["right", "close"][: 1 + ("~" in str(prediction))]
                )
                assert self.box.grade in wanted, self.box.verdict.text()
                assert self.panel.explanation.isVisible() and UNKNOWN not in self.panel.explanation.text()
            assert self.panel.problem.isHidden(), self.panel.problem.text()
            assert UNKNOWN not in self.panel.text.text() + self.box.question.text()
            if page is not self.tab.lesson.pages[-1]:
                self.press("Alt+Right")
        assert not waiting


@pytest.fixture
def student(user):
    return Student(user)


@pytest.mark.parametrize("name", shipped("lessons"))
def test_every_page_opens_and_a_student_who_works_it_out_is_right(student, name):
    student.user.click(student.tab.lesson_list.cards[name])
    student.settle()
    student.go_through(PREDICTIONS[name])
    page, window = student.tab.page, student.window
    student.user.click(student.panel.hand_over)
    if page.study:
        assert window.tabs.index == COMPARE
        assert window.tabs.compare.setup.study().variants == page.study.variants
    else:
        assert window.tabs.index == WATCH and student.user.experiment == student.watch.opened.experiment


def test_the_example_in_the_docs_opens_as_a_teachers_file(student, tmp_path):
    (tmp_path / "wind.toml").write_text(
        re.findall(r"```toml\n(.*?)```", DOCS.read_text("utf-8"), re.S)[0], "utf-8"
    )
    student.window.tabs.show_tab(WATCH)
    student.open(tmp_path / "wind.toml")
    assert student.window.tabs.index == LESSONS
    student.go_through([-0.5, None])
    assert "The first move is now right." in student.panel.text.text()


def test_nothing_moves_or_scores_the_run_until_the_student_commits(student):
    student.open("01-one-update")
    student.press("Alt+Right")
    steps = student.watch.runs.frame.place.steps
    student.panel.area.setFocus()
    student.press(".", "F", "End", "T", "Ctrl+4")
    frame = student.watch.runs.frame
    assert (frame.place.steps, frame.told, frame.at_end) == (steps, "move", False)
    assert "0.5" not in student.watch.stage.explanation.text() and not student.window.status.counters.text()
    assert not student.watch.timeline.isEnabled() and "optimum" not in student.watch.stage.scene_view.overlays
    student.user.click(student.box.check)
    assert student.tab.is_asking and "Type one number" in student.box.problem.text()
    student.box.entry.setFocus()
    student.predict(0.9)
    assert student.box.grade == "wrong" and "= 0.5" in student.watch.stage.explanation.text()
    student.press(".")
    assert student.watch.runs.frame.place.steps == steps + 1
    student.user.click(student.panel.again)
    student.settle()
    assert student.watch.runs.frame.place.steps == steps and student.box.grade == "wrong"
    assert student.user.frame.place.steps == 0 and not student.watch.notice.text


def test_a_cancelled_study_gives_no_verdict_and_can_be_left(student, tmp_path):
    page = (
        'title = "a"\ntext = "b"\nstudy = "bandits"\nset.seeds = 3000000\nquestion = "?"\nanswer = "winner"'
    )
    (tmp_path / "long.toml").write_text(f'title = "T"\n[[page]]\n{page}')
    student.open(tmp_path / "long.toml")
    student.user.click(student.box.skip)
    student.user.until(student.tab.study.view.isVisible)
    student.press("Esc")
    assert not student.box.grade and "Run again" in student.box.verdict.text()
    student.user.click(student.tab.study.again)
    assert student.tab.study.is_running and "Run again" not in student.box.verdict.text()
    student.press("Alt+Home")
    assert student.tab.lesson_list.isVisible() and not student.tab.study.is_running


def test_a_pages_panels_fold_and_the_next_page_is_readable_again(student):
    student.open("01-one-update")
    tab, scene = student.tab, student.watch.stage
    width = scene.width()
    student.press("F9")
    student.user.until(lambda: scene.width() > width)
    assert not student.panel.isVisible() and not tab.is_shown(PAGE_PANEL)
    for shown in True, False:
        student.press("Shift+F9")
        assert tab.is_shown(2) == shown  # the plots, counted from the left
    student.press("Alt+Right")
    assert student.box.entry.isVisible() and student.box.entry.hasFocus() and scene.width() == width


def test_a_fault_in_a_teachers_file_is_named_and_code_is_asked_about(student, tmp_path):
    path, head = tmp_path / "mine.toml", 'title = "T"\nexperiment = "cliff"\n[[page]]\ntitle = "a"\n'
    path.write_text(head + 'text = "{nwe}"')
    student.open(path)
    assert student.tab.lesson is None and "age 1, text:" in student.window.tabs.notice.text
    path.write_text(head + 'text = "b"\nset.agent.file = "agent.py"')
    asked = student.user.agree(False)
    student.open(path)
    assert student.tab.lesson is None and "agent.py" in asked[0]
    path.write_text(head + 'text = "{value 48}"')
    student.open(path)
    assert "page 1, text: a state must be a number from 0 to 47" in student.panel.problem.text()


def test_a_page_whose_run_is_cancelled_or_cannot_be_made_says_so(student, tmp_path):
    pages = ['set.episodes = 20000000\nshow.at = "end"', 'experiment.env.id = "Nowhere-v0"']
    text = "".join(f'[[page]]\ntitle = "a"\ntext = "b"\n{page}\n' for page in pages)
    (tmp_path / "slow.toml").write_text(f'title = "T"\nexperiment = "cart-pole"\n{text}')
    student.user.open(tmp_path / "slow.toml")
    student.user.until(lambda: student.watch.runs.frame and student.window.status.busy)
    student.press("Esc")
    assert "Press Restore" in student.panel.problem.text()
    student.press("Alt+Right")
    assert "page 2: " in student.panel.problem.text() and "Nowhere" in student.panel.problem.text()


def test_a_trusted_lesson_can_teach_with_the_teachers_own_agent(student, tmp_path):
    (tmp_path / "agent.py").write_text("def learn(q, step):\n    q[step.state, step.action] = 7")
    page = 'text = "b"\nshow = { at = "step", phase = "move" }\nquestion = "?"\nanswer = "new"'
    lesson = 'title = "T"\nexperiment = { env.id = "CliffWalking-v1", agent.file = "agent.py" }'
    (tmp_path / "own.toml").write_text(f'{lesson}\n[[page]]\ntitle = "a"\nexplanation = "c"\n{page}')
    student.user.agree(True)
    student.open(tmp_path / "own.toml")
    student.go_through([7])


def test_the_list_works_by_keyboard_and_remembers_what_is_done(student, new_user):
    student.press("Return")
    assert student.tab.lesson.name == "01-one-update"
    student.press(*["Alt+Right"] * 5)
    assert student.tab.lesson_list.cards["02-discount"].hasFocus()
    controls = [
        c
        for part in (student.panel, student.tab.lesson_list)
        for c in part.findChildren((QAbstractButton, QLineEdit))
    ]
    assert all(control.accessibleName() for control in controls)
    student.user.leave()
    cards = Student(new_user()).tab.lesson_list.cards.values()
    assert [card.done.isVisible() for card in cards] == [True] + [False] * (len(cards) - 1)
