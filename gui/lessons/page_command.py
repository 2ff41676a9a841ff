"""The command that a lesson sends to its run's worker."""

from typing import NamedTuple

from engine.errors import InputError
from experiments.lessons.facts import compute
from experiments.lessons.lesson import AFTER, BEFORE, Figures, Page, blaming
from experiments.lessons.run_facts import Standpoint
from playback.player import BY_HAND, Player


class PageResult(NamedTuple):
    before: Figures
    options: tuple[str, ...]
    after: Figures | None  # not even computed until the student has committed


def _stand(player: Player, page: Page, revealed: bool) -> Standpoint:
    with blaming(page.number, "reveal" if revealed else "show"):
        return Standpoint(player.run, page.position(revealed), player.task.progress)


def _display(player: Player, standpoint: Standpoint) -> None:
    position, progress = standpoint.position, player.task.progress
    player.go_to_step(player.run.steps)
    if position.is_plan:
        player.set_planning(False, position.in_place)
        player.plan(position.method)
        while (left := standpoint.sweeps - player.pacer.show.position) > 0:
            player.pacer.show.forward(left, progress)
    if position.at == "end" and position.phase == "learn":  # the whole table matters, and not its last update
        player.pacer.cue(None, told="learn")
    else:
        player.pacer.cue(position.phase, BY_HAND)


def go_to_page(player: Player, page: Page, revealed: bool) -> PageResult | InputError:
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
    return PageResult(before, options, after)
