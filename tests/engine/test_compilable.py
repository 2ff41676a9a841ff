from typing import NamedTuple

import numpy as np
import pytest

from agents.tabular.q_learning import QLearning
from engine.compilable import CLASSES, compilable
from engine.jit.compiler import compiled


def test_a_second_class_of_one_name_is_refused():
    with pytest.raises(TypeError, match="two compilable classes are named QLearning"):
        compilable(NamedTuple("QLearning", [("q", int)]))
    assert CLASSES["QLearning"] is QLearning


@compilable
class Scale(NamedTuple):
    learn: float  # a method's name elsewhere

    def apply(self, x, offset=1.0):
        return self.learn * x + offset


@compilable
class Tally(NamedTuple):
    scale: Scale
    sums: np.ndarray

    def apply(self):
        self.sums[0] += self.scale.apply(2.0)
        self.sums[1] += self.scale.apply(offset=0.5, x=4.0)


def tally_twice(tally):
    tally.apply()
    tally.apply()


def test_each_class_has_its_own_fields_and_methods_whatever_their_names():
    sums = np.zeros(2)
    compiled(tally_twice, Tally(Scale(0.0), sums))(Tally(Scale(3.0), sums))
    assert sums.tolist() == [2 * (3 * 2 + 1), 2 * (3 * 4 + 0.5)]
