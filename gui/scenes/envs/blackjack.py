"""Blackjack: the cards on the table, and the two charts of when to hit and when to stick."""

import numpy as np
from pygame import Rect, Vector2

from engine.step import Step
from envs.classic.blackjack import ACE, DEALER, PLAYER, SUM, cards_of
from envs.classic.blackjack_rules import HIT, best_sum
from gui.scenes.drawing.painter import Painter, columns, inset, rows
from gui.scenes.drawing.palette import mix
from gui.scenes.drawing.text import fitted
from gui.scenes.overlays import legend, readouts
from gui.scenes.overlays.chart import Chart
from gui.scenes.overlays.marks import mark_reward
from gui.scenes.overlays.policy import wants_arrows
from gui.scenes.overlays.surface import SurfaceAxis, draw_surface
from gui.scenes.overlays.table_view import TableView
from gui.scenes.scene import Scene
from gui.scenes.stage import Stage
from gui.scenes.view import OVERLAYS

SHAPE, SHOWN = (32, 11, 2), 10  # the dealer shows an ace to a ten
LOWEST = 4, 12  # sums, without and with a usable ace
SUITS = "♠♥♣♦"  # for the look of it: they play no part
CHARTS = [
    np.ravel_multi_index((np.arange(21, lowest - 1, -1)[:, None], np.arange(1, SHOWN + 1), ace), SHAPE)
    for ace, lowest in enumerate(LOWEST)
]


def _draw_felt(painter: Painter, area: Rect) -> None:
    painter.gradient(
        painter.palette.pick("#1f7a55", "#174f3a"), painter.palette.pick("#155c40", "#103828"), area
    )


def _draw_card(stage: Stage, rect: Rect, name: str, suit: str) -> None:
    """Without a name it lies face down."""
    radius = rect.width * 0.1
    stage.box("#0e3525", rect.inflate(2, 2), radius)
    stage.box("#fdfdfb", rect, radius)
    if not name:
        stage.box("#35609f", inset(rect, *[radius * 0.8] * 4), radius * 0.6)
        stage.text("❖", rect.center, rect.width * 0.55, "#9dbbe6")
        return
    colour = "#c3172f" if suit in "♥♦" else "#16202c"
    stage.text(
        name,
        (rect.left + radius * 0.5, rect.top),
        rect.width * (0.36 if len(name) == 1 else 0.29),
        colour,
        True,
        "topleft",
    )
    stage.text(suit, rect.center + Vector2(0.08, 0.24) * rect.width, rect.width * 0.66, colour)


def _draw_hand(stage: Stage, area: Rect, title: str, hand: list[str], arriving: int) -> None:
    """The last so many cards are still sliding in."""
    stage.text(title, area.midtop, stage.normal * 1.15, "#ffffff", True, "midtop", area.width)
    area = inset(area, top=24 * stage.unit)
    width = min(area.width / max(1.6, 0.5 + 0.5 * min(len(hand), 5)), area.height / 1.6)
    height, count = width * 1.4, max(1, len(hand) - 1)
    pace = Vector2(min(width * 1.08, (area.width - width) / count), 0)
    if pace.x < width * 0.49 or area.height > 1.5 * height:
        pace.y = min(width * 0.42, (area.height - height) / count)
    first = Vector2(area.centerx - (width + pace.x * (len(hand) - 1)) / 2, area.top)
    for i, name in enumerate(hand):
        at = first + pace * i
        if i >= len(hand) - arriving:
            at = Vector2(area.right - width, area.bottom - height).lerp(at, stage.travelled)
        _draw_card(stage, Rect(at, (width, height)), name, SUITS[(i + sum(map(ord, name))) % 4])


class BlackjackScene(Scene):
    overlays = frozenset(OVERLAYS) - {"trail"}

    def paint(self, stage: Stage) -> None:
        unit = stage.unit
        area, below = legend.make_room(stage)
        felt, hard, soft = columns(area, (0.8, 1, 1), 8 * unit)
        if stage.snapshot.has_backups:  # no hand is played, and the diagram needs the room
            hard, soft = columns(area, (1, 1), 8 * unit)
        else:
            stage.backdrop("felt", felt, _draw_felt)
        if stage.view.show_agent:
            self._draw_table(stage, inset(felt, *[8 * unit] * 4))
        table = TableView(stage, self.legal, np.concatenate([states.ravel() for states in CHARTS]))
        if stage.view.by_state and stage.shows("values"):
            self._draw_surfaces(table, hard, soft)
        else:
            self._draw_charts(table, hard, soft)
        letters = [legend.sign(stage, "S", "stick"), legend.sign(stage, "H", "hit")] * wants_arrows(table)
        tinted = self.spec.actions if table.tinted else ()
        legend.draw_legend(table, below, tinted, arrows=False, more=() if tinted else letters)

    def _draw_surfaces(self, table: TableView, *sides: Rect) -> None:
        """Each over its chart. As in the book, they leave out the sums at which a card can do no harm."""
        stage, unit = table.stage, table.stage.unit
        axes = SurfaceAxis("dealer", "A", "10"), SurfaceAxis("sum", "12", "21")
        top = max(1.0, round(float(np.nan_to_num(table.values, posinf=0).max()), 1))
        for ace, side in enumerate(sides):
            above, under = rows(side, (3, 4), 4 * unit)
            heights = table.values[ace * CHARTS[0].size :][: CHARTS[1].size].reshape(-1, SHOWN)[::-1]
            draw_surface(stage, above, heights, *axes, (-1.0, top))
            chart = inset(under, 20 * unit, 18 * unit, 1, 30 * unit)
            sums = len(CHARTS[ace if stage.snapshot.has_backups else 1])  # every backup needs its cell
            self._draw_chart(table, chart, ace, sums)

    def _draw_charts(self, table: TableView, hard: Rect, soft: Rect) -> None:
        stage, unit = table.stage, table.stage.unit
        hard = inset(hard, 20 * unit, 18 * unit, 1, 30 * unit)
        chart = Rect(
            soft.left + 20 * unit, hard.top, hard.width, max(1, hard.height * len(CHARTS[1]) / len(CHARTS[0]))
        )
        for ace, rect in enumerate((hard, chart)):
            self._draw_chart(table, rect, ace, len(CHARTS[ace]))
        side = inset(soft, 4 * unit, chart.bottom - soft.top + 32 * unit)
        readouts.draw_readouts(stage, side, self.legal, self.spec.actions, self.spec.state_name)

    def _draw_table(self, stage: Stage, area: Rect) -> None:
        step, (points, shown, ace) = stage.step, np.unravel_index(stage.state, SHAPE)
        seen = step.before if step and stage.phase == "choose" else stage.snapshot.observation
        player, dealer = cards_of(seen, PLAYER), cards_of(seen, DEALER) or ["A" if shown == 1 else str(shown)]
        last = stage.snapshot.step
        revealed = last is not None and last.action != HIT and stage.phase != "choose" and len(dealer) > 1
        total = best_sum(int(seen[DEALER + SUM]), seen[DEALER + ACE] > 0)
        top, middle, bottom = rows(area, (1, 0.24, 1), 0)
        moving = step is not None and stage.phase == "move"
        if revealed:
            _draw_hand(stage, top, f"Dealer: {total}", dealer, moving * (len(dealer) - 2))
        else:
            _draw_hand(stage, top, "Dealer", [dealer[0], ""], 0)
        hits = moving and step is not None and step.action == HIT
        _draw_hand(stage, bottom, f"Agent: {'soft ' * bool(ace)}{points}", player, hits)
        if last is not None and (step or stage.ended):
            self._announce(stage, middle, last)

    def _announce(self, stage: Stage, area: Rect, step: Step) -> None:
        """The action or how the hand ended, moved aside for the reward when that comes."""
        said = self.spec.endings[step.ending] if stage.ended else self.spec.actions[step.action]
        at = Vector2(area.center) - (20 * stage.unit * stage.rewarded, 8 * stage.unit)
        words = stage.text(said.capitalize(), at, stage.normal * 1.2, "#ffe9a8", True, width=area.width * 0.6)
        mark_reward(stage, (words.right + 22 * stage.unit, at.y))

    def _draw_chart(self, table: TableView, rect: Rect, ace: int, sums: int) -> None:
        """Of so many of the highest sums."""
        stage, unit, states = table.stage, table.stage.unit, CHARTS[ace][:sums]
        places, size = slice(ace * CHARTS[0].size, ace * CHARTS[0].size + states.size), (SHOWN, sums)

        def find(state: int) -> tuple[int, int] | None:
            points, shown, _ = map(int, np.unravel_index(state, SHAPE))
            return (shown - 1, points + sums - 22) if state in states else None

        chart = Chart(table, rect, size, size, find)
        chart.colour(f"chart {ace}", table.map_colours[places])
        chart.on_click(lambda column, row: states[-1 - row, column])
        title = "Usable ace" if ace else "No usable ace"
        stage.text(title, (rect.centerx, rect.top - 2 * unit), stage.small, "", True, "midbottom", rect.width)
        stage.note("dealer shows", (rect.centerx, rect.bottom + 14 * unit), "midtop", rect.width)
        small = min(stage.small, chart.cell.x * 0.8, chart.cell.y * 0.9)
        for column, name in enumerate(["A", *map(str, range(2, 11))]):
            at = rect.left + (column + 0.5) * chart.cell.x, rect.bottom + unit
            stage.text(name, at, small, stage.palette.muted, anchor="midtop")
        for row in range(len(states)):
            at = rect.left - 2 * unit, rect.top + (row + 0.5) * chart.cell.y
            stage.text(str(21 - row), at, small, stage.palette.muted, anchor="midright")
        if wants_arrows(table):
            self._write_policy(chart, places, max(small, 0.72 * min(chart.cell)))
        chart.mark()
        if stage.view.show_agent and not stage.step and (points := chart.square(stage.state)):
            stage.outline(stage.palette.agent, points, 2.4 * unit)

    @staticmethod
    def _write_policy(chart: Chart, places: slice, size: float) -> None:
        """S for stick, H for hit and = for a tie, with a line where one gives way to the other."""
        table, stage, palette = chart.table, chart.stage, chart.stage.palette
        sticks, hits = table.chosen[:, places] & table.known[places]
        wrong, centres = np.asarray(table.wrong[:, places].any(axis=0)), chart.centres()
        for at in centres[wrong].tolist():
            stage.disc(palette.bad, at, size * 0.68)
        faint = mix(palette.ink, palette.muted, 0.6)
        for text, where in ("S", sticks & ~hits), ("H", hits & ~sticks), ("=", sticks & hits):
            for colour, bad in (faint if text == "H" else palette.ink, False), (palette.panel, True):
                letter = fitted(text, size, colour, bad or text != "H", np.inf)
                spots = centres[where & (wrong == bad)] - np.array(letter.size) / 2
                stage.surface.fblits((letter, spot) for spot in spots.round().tolist())
        lean = (sticks.astype(int) - hits).reshape(-1, SHOWN)
        for down, across in (1, 0), (0, 1):
            differs = lean[down:, across:] * lean[: len(lean) - down, : SHOWN - across] < 0
            for row, column in np.argwhere(differs).tolist():
                end = chart.cell.elementwise() * Vector2(column + 1, row + 1) + chart.rect.topleft
                stage.line(
                    palette.ink, [end - (chart.cell.x * down, chart.cell.y * across), end], 2 * stage.unit
                )
