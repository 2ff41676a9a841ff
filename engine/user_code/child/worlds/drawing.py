"""Gets a picture out of an environment, in whichever way it draws."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from ..signatures import signature


class _ClockThatNeverWaits:
    def tick(self, framerate: float = 0) -> int:
        return 0

    tick_busy_loop = get_time = get_rawtime = get_fps = tick


def stay_off_screen() -> None:
    for driver in "SDL_VIDEODRIVER", "SDL_AUDIODRIVER":
        os.environ.setdefault(driver, "dummy")


def prepare_pygame() -> None:
    """tdlab sets the pace. Only for a process that is the user's own."""
    if pygame := sys.modules.get("pygame"):
        pygame.font.init()  # many do so only when they open a window
        pygame.time.Clock = _ClockThatNeverWaits
        pygame.time.wait = pygame.time.delay = lambda milliseconds: 0


def _gives_arrays(env: Any) -> bool:
    metadata = getattr(env, "metadata", None) or {}
    return "rgb_array" in (*metadata.get("render_modes", ()), *metadata.get("render.modes", ()))


def _piles_up_exhaust(creator: Any) -> bool:
    """While it has a render mode, it simulates sparks that only drawing clears: ten times a step's work."""
    return getattr(creator, "__module__", "") == "gymnasium.envs.box2d.lunar_lander"


def render_options(creator: Any) -> Mapping[str, Any]:
    """The arguments with which it draws into memory, and only when asked."""
    if _piles_up_exhaust(creator):
        return {}
    parameters = signature(creator).parameters
    has_keywords = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    is_current = "rgb_array" in (getattr(creator, "metadata", None) or {}).get("render_modes", ())
    if is_current and ("render_mode" in parameters or has_keywords):
        return {"render_mode": "rgb_array"}
    is_shown = "render_mode" in parameters and parameters["render_mode"].default == "human"
    return {"render_mode": None} if is_shown else {}


def picture_of(env: Any) -> Any:
    """Height × width × RGB, or None. One that draws in a pygame window has that window copied."""
    env, pygame = getattr(env, "unwrapped", env), sys.modules.get("pygame")
    stay_off_screen()
    if _piles_up_exhaust(type(env)):
        mode, env.render_mode = env.render_mode, "rgb_array"
        try:
            return np.array(env.render(), np.uint8)
        finally:
            env.render_mode = mode
    if _gives_arrays(env):
        takes_mode = "mode" in signature(env.render).parameters
        return np.array(env.render(mode="rgb_array") if takes_mode else env.render(), np.uint8)[:, :, :3]
    window = pygame and pygame.display.get_init() and pygame.display.get_surface()
    if not pygame or not window:
        return None
    with redirect_stdout(io.StringIO()):
        env.render()
    return pygame.surfarray.array3d(window).swapaxes(0, 1)
