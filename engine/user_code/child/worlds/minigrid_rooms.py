"""MiniGrid shows an image and a sentence. A table needs a few numbers, which are read from its room."""

from __future__ import annotations

from typing import Any

import gymnasium
from gymnasium import spaces

FACING = "right", "down", "left", "up"
AHEAD = "floor", "wall", "lava", "door", "key", "ball", "box", "goal"
MOST_DOORS = 3


def is_minigrid(env: Any) -> bool:
    """And not already made simpler by the user."""
    space = env.observation_space
    from_minigrid = any(kind.__name__ == "MiniGridEnv" for kind in type(env).__mro__)
    return from_minigrid and isinstance(space, spaces.Dict) and "mission" in space.spaces


class RoomObservation(gymnasium.ObservationWrapper):
    """Where the agent stands and faces. Where the room has more than a goal, also what is ahead of it."""

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        env.reset(seed=0)
        things = [cell.type for cell in env.grid.grid if cell is not None]
        self._doors = min(things.count("door"), MOST_DOORS)
        sizes = {"x": env.width, "y": env.height, "facing": len(FACING)}
        if things.count("wall") > 2 * (env.width + env.height) - 4 or set(things) - {"wall", "goal"}:
            sizes["ahead"] = len(AHEAD)
        if {"key", "ball", "box"} & set(things):
            sizes["carrying"] = 2
        if self._doors:
            sizes["open doors"] = self._doors + 1
        self._keys = list(sizes)
        self.observation_space = spaces.Dict([(key, spaces.Discrete(n)) for key, n in sizes.items()])
        self.value_names = {"facing": FACING, "ahead": AHEAD, "carrying": ("nothing", "something")}

    def observation(self, observation: Any) -> dict[str, int]:
        room: Any = self.unwrapped
        seen = {"x": int(room.agent_pos[0]), "y": int(room.agent_pos[1]), "facing": int(room.agent_dir)}
        if "ahead" in self._keys:
            kind = getattr(room.grid.get(*room.front_pos), "type", "floor")
            seen["ahead"] = AHEAD.index(kind) if kind in AHEAD else 0
        seen["carrying"] = int(room.carrying is not None)
        if self._doors:
            opened = sum(cell is not None and cell.type == "door" and cell.is_open for cell in room.grid.grid)
            seen["open doors"] = min(opened, self._doors)
        return {key: seen[key] for key in self._keys}
