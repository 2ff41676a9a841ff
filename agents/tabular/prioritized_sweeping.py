"""Prioritized sweeping: plan where it matters most, working back from whatever has changed.

Each action waits in a queue by how far its value is from its target, |r + γ · max Q(s′,·) − Q(s,a)|. An
update changes the targets of the actions that lead to its state, so those are looked at next.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from agents.algorithm import AgentContext, Algorithm
from agents.exploration import Policy
from agents.memory.learned_model import OUTCOMES, LearnedModel, make_learned_model
from agents.memory.predecessors import NO_LINK, Predecessors, make_predecessors
from agents.memory.priority_queue import PriorityQueue, make_queue
from agents.tabular.dyna_q import ModelSettings
from agents.values.action_values import ActionValues
from engine.arrays import Floats
from engine.compilable import compilable
from engine.protocols import Transition
from engine.record import QUEUED
from engine.saved_state import Saved


class SweepingSettings(ModelSettings):
    threshold: float = Field(
        1e-4, ge=0, title="Threshold θ", description="A value that is nearer to its target is left alone."
    )


@compilable
class PrioritizedSweeping(NamedTuple):
    q: ActionValues
    policy: Policy
    model: LearnedModel
    predecessors: Predecessors
    queue: PriorityQueue
    updates_made: Floats
    planning_steps: int
    threshold: float

    def saved(self) -> Saved:
        return {
            "model": self.model,
            "predecessors": self.predecessors,
            "queue": self.queue,
            "updates_made": self.updates_made,
        }

    def learn(self, step: Transition) -> None:
        cell = step.state * self.q.actions() + step.action
        self.predecessors.detach(cell)
        self.model.remember(step)
        self.predecessors.attach(cell)
        self.consider(cell, step.gamma)
        for _ in range(max(1, self.planning_steps)):
            if self.queue.waiting[0] == 0:
                break
            self.plan(step.gamma)

    def consider(self, cell: int, gamma: float) -> None:
        state, action = divmod(cell, self.q.actions())
        reward, future = self.model.expect(self.q, state, action)
        priority = abs(reward + gamma * future - self.q.value(state, action))
        if priority > self.threshold:
            self.queue.enqueue(cell, priority)

    def plan(self, gamma: float) -> None:
        state, action = divmod(self.queue.dequeue(), self.q.actions())
        reward, future = self.model.expect(self.q, state, action)
        self.q.move_towards(state, action, reward + gamma * future, future)
        self.q.note_target(QUEUED, reward, gamma, -1)
        self.updates_made[0] += 1
        link = int(self.predecessors.first_link[state])
        while link != NO_LINK:
            self.consider(link // OUTCOMES, gamma)
            link = int(self.predecessors.next_link[link])


def build(context: AgentContext) -> PrioritizedSweeping:
    settings, legal = context.settings, context.q.legal
    model = make_learned_model(len(legal), context.q.actions(), settings["last_outcome"])
    return PrioritizedSweeping(
        context.q,
        context.policy,
        model,
        make_predecessors(model),
        make_queue(legal.size),
        np.zeros(1),
        settings["planning_steps"],
        float(settings["threshold"]),
    )


ALGORITHM = Algorithm(
    name="prioritized-sweeping",
    title="Prioritized sweeping",
    summary="Plans first where its values are furthest from their targets.",
    build=build,
    future="max Q(s′,·)",
    looks_at="none",
    settings=SweepingSettings,
    waiting="No update: the queue is empty, since this value is within θ of its target.",
)
