"""numba would run the wrong code silently in each of these cases."""

from typing import NamedTuple

import pytest

from agents.tabular.q_learning import QLearning
from engine.compilable import CLASSES, compilable


def test_a_second_class_of_one_name_is_refused():
    with pytest.raises(TypeError, match="two compilable classes are named QLearning"):
        compilable(NamedTuple("QLearning", [("q", int)]))
    assert CLASSES["QLearning"] is QLearning


def test_a_field_named_like_a_method_elsewhere_is_refused():
    with pytest.raises(TypeError, match="learn is both a method and a field"):

        @compilable
        class Hidden(NamedTuple):
            learn: float


def test_a_method_named_like_a_field_elsewhere_is_refused():
    with pytest.raises(TypeError, match="policy is both a method and a field"):

        @compilable
        class Hiding(NamedTuple):
            def policy(self):
                return 0


def test_one_method_name_with_other_parameters_is_refused():
    with pytest.raises(TypeError, match="learn needs the parameters of"):

        @compilable
        class Odd(NamedTuple):
            def learn(self, transition):
                return 0

    assert "Odd" not in CLASSES
