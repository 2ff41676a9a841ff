from typing import NamedTuple

import numpy as np
import pytest

from engine.arrays import constant
from engine.saved_state import saved_arrays

SCRATCH = np.zeros(1)


class Queue(NamedTuple):
    renamed_since: np.ndarray
    forgotten: np.ndarray

    def saved(self):
        return {"items": self.renamed_since}


def test_a_file_uses_the_parts_own_names_and_not_its_fields():
    queue = Queue(np.zeros(2), constant(np.zeros(2)))
    assert list(saved_arrays({"agent": queue}, SCRATCH)) == ["agent.items"]


def test_an_array_that_can_change_must_be_saved():
    with pytest.raises(TypeError, match="does not name"):
        saved_arrays({"agent": Queue(np.zeros(2), np.zeros(2))}, SCRATCH)


def test_indices_cannot_be_saved_without_a_check():
    with pytest.raises(TypeError, match="is_valid"):
        saved_arrays({"agent": Queue(np.zeros(2, np.int64), SCRATCH)}, SCRATCH)
