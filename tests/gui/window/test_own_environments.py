import shutil

from engine import packages


def test_a_file_asks_for_trust_is_drawn_as_its_room_and_reloads_when_saved(user, inputs, tmp_path):
    file = shutil.copy(inputs / "worlds" / "square.py", tmp_path / "room.py")
    asked = user.agree(True)
    user.open(file)
    assert "would run as the environment" in asked[0]
    view = user.watch.stage.scene_view
    view.repaint()
    rect = view.scene._targets[0][0]
    spots = [
        (rect.left + rect.width * x / 6, rect.top + rect.height * y / 6) for y in (1, 3, 5) for x in (1, 3, 5)
    ]
    assert [view.scene.state_at(*spot) for spot in spots] == list(range(9))
    assert user.field("env.mask").isHidden() and user.watch.stage.axis_picker.isHidden()

    space = "Discrete(9)", "MultiDiscrete([3, 3, 2])"
    text = file.read_text().replace(*space).replace("return 0,", "return (0, 0, 0),")
    file.write_text(text.replace("return state,", "return (self.row, self.column, 0),"))
    user.until(lambda: user.watch.spec.shape == (3, 3, 2))
    assert view.view().axes == (1, 0)
    user.pick(user.watch.stage.axis_picker.choices[0], 0)
    assert view.view().axes == (0, 1)


def test_a_missing_package_is_one_click_away(user, inputs, tmp_path, monkeypatch):
    text = (inputs / "worlds" / "unregistered.py").read_text()
    error = "ModuleNotFoundError(\"No module named 'seaborn'\")"
    lack = f"import os\nif not os.path.exists('seaborn'): raise {error}\n"
    (tmp_path / "needy.py").write_text(lack + text)
    monkeypatch.setattr(packages, "install", lambda names: (tmp_path / names[0]).touch())
    user.open(tmp_path / "needy.py", trust=True)
    user.until(lambda: "needs the package seaborn" in user.watch.notice.text)
    user.until(user.watch.notice.buttons[0].isVisible)
    user.notice_button("Install seaborn")
    user.until(lambda: user.watch.spec.table_shape == (5, 2))
