"""A Bellman backup as a tree: a state's actions, and each outcome's probability, reward and next value."""

from pygame import Rect, Vector2

from envs.grids.grid import probability_text
from experiments.runs.backup import Backup, BackupAction, BackupBranch
from experiments.wording import figure, number, plural
from gui.scenes.drawing.numerals import precise, rough, short
from gui.scenes.drawing.painter import columns, corners, inset, rows
from gui.scenes.drawing.palette import mix
from gui.scenes.stage import Stage

ROOT, ACTION, FORK, CHANCE, REWARD, NEXT = 0.095, 0.36, 0.47, 0.6, 0.73, 0.9  # shares of the width
TALLEST = 44  # units of a branch
JOINS = {"maximise": "max", "evaluate": "Σ π", "improve": "argmax"}


def split_area(stage: Stage, wide_scene: bool) -> tuple[Rect, Rect]:
    """The scene's part of the stage, and the diagram's."""
    below = wide_scene or stage.area.height > stage.area.width
    scene, diagram = (rows if below else columns)(stage.area, (1, 1 if below else 0.95), 8 * stage.unit)
    return scene, diagram


def _draw_value(stage: Stage, box: Rect, value: float, edge: str, dashed: bool = False) -> None:
    stage.box(stage.colour_of_value(value) if stage.colour_of_value else stage.palette.panel, box)
    stage.outline(edge, corners(box), 1.6 * stage.unit, dashed)
    size, room = min(stage.normal, box.height * 0.8), box.width - 3 * stage.unit
    texts = [figure(value, 4), precise(value), rough(value)]
    text = next((text for text in texts if len(text) * size * 0.55 <= room), texts[-1])
    stage.text(text, box.center, size, bold=True, width=room)


def _draw_branch(stage: Stage, line: Rect, fork: Vector2, branch: BackupBranch, colour: str) -> None:
    palette, unit, width = stage.palette, stage.unit, line.width
    named = line.height >= 28 * unit
    y, size = line.centery - 5 * unit * named, min(stage.small, line.height * 0.7)
    stage.line(colour, [fork, (line.left + (CHANCE - 0.065) * width, y)], 1.5 * unit)
    room = (REWARD - CHANCE) * width - 4 * unit
    chance = probability_text(branch.probability)
    stage.text(
        chance if len(chance) < 5 else short(branch.probability),
        (line.left + CHANCE * width, y),
        size,
        width=room,
    )
    paid = palette.of_reward(branch.reward)
    stage.text(number(branch.reward), (line.left + REWARD * width, y), size, paid, True, width=room)
    box = Rect(0, 0, min(0.19 * width, 64 * unit), max(2, min(17 * unit, line.height - 4 * unit)))
    box.center = round(line.left + NEXT * width), round(y)
    if branch.ends:
        stage.box(palette.muted, box, 2 * unit)
        stage.text("end", box.center, size, palette.panel, True, width=box.width)
        return
    _draw_value(stage, box, branch.future, palette.future, True)
    if named:
        stage.text(
            branch.name,
            (box.right, box.bottom + unit),
            10 * unit,
            palette.muted,
            False,
            "topright",
            0.45 * width,
        )


def _draw_action(stage: Stage, area: Rect, root: Vector2, action: BackupAction, weighed: bool) -> None:
    palette, unit, width = stage.palette, stage.unit, area.width
    colour = palette.ink if action.share else mix(palette.muted, palette.panel, 0.4)
    dot = Vector2(area.left + FORK * width, area.centery)
    bend = Vector2(area.left + (2 * ACTION - FORK) * width, dot.y)
    stage.line(colour, [root, bend, dot], (2.6 if action.share and not weighed else 1.5) * unit)
    for line, branch in zip(rows(area, [1] * len(action.branches), 0), action.branches, strict=True):
        _draw_branch(stage, line, dot, branch, colour)
    stage.disc(colour, dot, 4 * unit)
    x, size = area.left + ACTION * width, min(stage.small, area.height * 0.42)
    name = f"{action.name} {probability_text(action.share)}" if weighed else action.name
    lift = min(4 * unit, max(unit, area.height / 2 - 1.3 * size))  # clear of the dot
    stage.text(name, (x, dot.y - lift), size, "", bool(action.share), "midbottom", 0.27 * width)
    stage.text(
        figure(action.value, 4), (x, dot.y + unit), size, "", bool(action.share), "midtop", 0.24 * width
    )


def draw_backup(stage: Stage, area: Rect, backup: Backup | None) -> None:
    palette, unit = stage.palette, stage.unit
    if backup is None:
        stage.note("Step backs up the first state.", area.center, width=area.width)
        return
    area = inset(area, *[max(0, area.width - 460 * unit) / 2, 0] * 2)
    count = sum(len(action.branches) for action in backup.actions)
    height = min(area.height - (20 + 16 * bool(backup.left_out)) * unit, count * TALLEST * unit)
    tree = Rect(area.left, 0, area.width, max(1, height))
    tree.centery = round(area.centery + (10 - 8 * bool(backup.left_out)) * unit)
    headings = (
        (ACTION, "Q(s,a)", ""),
        (CHANCE, "p", ""),
        (REWARD, "r", palette.of_reward(max(b.reward for a in backup.actions for b in a.branches))),
        (NEXT, "V(s′)", palette.future),
    )
    for share, text, colour in headings:
        stage.text(
            text,
            (area.left + share * area.width, tree.top - 2 * unit),
            stage.small,
            colour,
            True,
            "midbottom",
        )
    box = Rect(0, 0, min(0.18 * area.width, 64 * unit), 22 * unit)
    box.center = round(area.left + ROOT * area.width), tree.centery
    parts = rows(tree, [len(action.branches) for action in backup.actions], 0)
    for part, action in zip(parts, backup.actions, strict=True):
        _draw_action(stage, part, Vector2(box.midright), action, backup.kind == "evaluate")
    _draw_value(stage, box, backup.new, palette.old)
    room = 0.21 * area.width
    stage.text(
        JOINS[backup.kind],
        box.midtop - Vector2(0, 2 * unit),
        stage.small,
        palette.old,
        True,
        "midbottom",
        room,
    )
    if backup.kind != "improve":
        stage.note(
            f"was {(precise if room > 64 * unit else rough)(backup.old)}",
            box.midbottom + Vector2(0, 3 * unit),
            "midtop",
            room,
        )
    if backup.left_out:
        how = "" if backup.kind == "evaluate" else ", none better"
        stage.note(f"and {plural(backup.left_out, 'more action')}{how}", tree.midbottom, "midtop", area.width)
