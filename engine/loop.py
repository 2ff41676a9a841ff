"""The one training loop. Stepping, playing, seeking, testing and studies are all calls of `train`."""

from typing import NamedTuple

import numpy as np

from engine.arrays import INDEX, Floats, Ints, within
from engine.compilable import compilable
from engine.log import History, Log
from engine.protocols import FIRST_ENDING, GOING_ON, TIMED_OUT, Agent, Env, Transition
from engine.record import ON, Record
from engine.saved_state import Bounds, Saved
from engine.schedules import EXPLORATION, GAMMA, Schedules

STEPS, EPISODES, EPISODE_STEP, STATE = range(4)
ROUNDING = 1e-9  # by which another system's sines and logarithms may change an episode's reward


@compilable
class Cursor(NamedTuple):
    """Where a run stands, so that the loop can stop and go on anywhere."""

    place: Ints  # steps and episodes finished; steps into this episode, 0 between episodes; the state
    earned: Floats  # this episode's reward so far
    endings: Ints  # how many episodes ended each way
    max_steps: int

    def saved(self) -> Saved:
        return {"place": self.place, "earned": self.earned, "endings": self.endings}

    def is_valid(self, bounds: Bounds) -> bool:
        most = np.array([2**61, bounds.episodes, self.max_steps - 1, len(bounds.legal) - 1])
        return within(self.place, 0, most) and bool(self.place[STEPS] >= self.place[EPISODES])


def make_cursor(endings: int, max_steps: int) -> Cursor:
    return Cursor(np.zeros(4, np.int64), np.zeros(1), np.zeros(endings, np.int64), max_steps)


def train(
    env: Env,
    agent: Agent,
    schedules: Schedules,
    cursor: Cursor,
    record: Record,
    log: Log,
    history: History,
    until_step: int,
    until_episode: int,
    known: int,
) -> bool:
    """Go on until either count is reached. The record then holds the last step.

    The first `known` episodes are being replayed: they are checked against the log instead of
    written to it, and the result is False as soon as one differs.
    """
    steps, episodes = int(cursor.place[STEPS]), int(cursor.place[EPISODES])
    episode_step, state, earned = (
        int(cursor.place[EPISODE_STEP]),
        int(cursor.place[STATE]),
        float(cursor.earned[0]),
    )
    counts_steps, sample = schedules.counts_steps(), 0
    record.flags[ON] = 0
    while steps < until_step and episodes < until_episode:
        if episode_step == 0:
            state, earned = env.reset(), 0.0
        # Recording is for steps that may be the last, and the one before, which may choose its action.
        record_from = 0 if episodes + 1 == until_episode else until_step - 2
        ending = GOING_ON
        while ending == GOING_ON and steps < until_step:
            recording = steps >= record_from
            if recording:
                record.begin(env.observation)
            state &= INDEX
            action = agent.act(state) & INDEX
            next_state, reward, ending = env.step(state, action)
            next_state &= INDEX
            steps, episode_step, earned = steps + 1, episode_step + 1, earned + reward
            if episode_step == cursor.max_steps and ending == GOING_ON:
                ending = TIMED_OUT
            terminated, truncated = ending >= FIRST_ENDING, ending == TIMED_OUT
            step = Transition(state, action, reward, next_state, terminated, truncated, schedules.now[GAMMA])
            if recording:
                record.note_move(step, episode_step, ending)
            agent.learn(step)
            state = next_state
            if counts_steps and ending == GOING_ON:
                schedules.update(steps, True)
        if ending == GOING_ON:
            break

        if episodes >= known:
            log.reward[episodes], log.end_step[episodes] = earned, steps
            log.ending[episodes], log.epsilon[episodes] = ending, schedules.now[EXPLORATION]
            while sample < len(history.after) and history.after[sample] <= episodes + 1:
                if history.after[sample] == episodes + 1:
                    agent.copy_to(history, sample)
                sample += 1
        elif log.end_step[episodes] != steps or abs(log.reward[episodes] - earned) > ROUNDING * (
            1 + abs(earned)
        ):
            return False
        episodes, episode_step = episodes + 1, 0
        cursor.endings[ending] += 1
        agent.end_episode()
        schedules.update(episodes, False)
        if counts_steps:
            schedules.update(steps, True)

    cursor.place[STEPS], cursor.place[EPISODES] = steps, episodes
    cursor.place[EPISODE_STEP], cursor.place[STATE], cursor.earned[0] = episode_step, state, earned
    return True
