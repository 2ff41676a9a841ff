"""The command that a lesson sends to its run's worker."""

from typing import NamedTuple

from engine.errors import InputError
from experiments.lessons.facts import compute
from experiments.lessons.lesson import AFTER, BEFORE, Figures, Page, blaming
from experiments.lessons.run_facts import Standpoint
from gui.playback.player import BY_HAND, Player


class Visit(NamedTuple):
    before: Figures
    options: tuple[str, ...]
    after: Figures | None  # not even computed until the student has committed


def _stand(player: Player, page: Page, revealed: bool) -> Standpoint:
    with blaming(page.number, "reveal" if revealed else "show"):
        return Standpoint(player.run, page.spot(revealed), player.task.tick)


def _display(player: Player, standpoint: Standpoint) -> None:
    spot, tick = standpoint.spot, player.task.tick
    player.go_to_step(player.run.steps)
    if spot.is_plan:
        player.plan(spot.method)
        while (left := standpoint.sweeps - player.pacer.show.position) > 0:
            player.pacer.show.forward(left, tick)
    if spot.at == "end" and spot.phase == "learn":  # the whole table matters, and not its last update
        player.pacer.cue(None, told="learn")
    else:
        player.pacer.cue(spot.phase, BY_HAND)


def visit(player: Player, page: Page, revealed: bool) -> Visit | InputError:
    """Go to the page's place, or on to that of its answer. A fault of the lesson's is returned."""
    player.resume_training()
    player.task.begin("Setting up the page")
    try:
        standpoint, after = _stand(player, page, False), None
        before = page.figures(BEFORE, standpoint)
        with blaming(page.number, "answer"):
            options = compute(page.answer, page.facts, standpoint).options if page.asks_for_choice else ()
        if revealed:
            standpoint = _stand(player, page, True)
            after = page.figures(AFTER, standpoint)
    except InputError as error:
        return error
    _display(player, standpoint)
    return Visit(before, options, after)
