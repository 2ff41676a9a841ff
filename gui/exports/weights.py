"""An approximator's weights as a file that numpy alone can play. docs/formats.md gives the layout."""

from pathlib import Path

import numpy as np

from agents.values.network import Network
from engine.arrays import Array
from engine.errors import InputError
from experiments.files.access import check_export, replacing
from experiments.runs.run import Run


def weight_arrays(run: Run) -> dict[str, Array]:
    if run.script is not None:
        raise InputError("a script's recording holds no weights.")
    if isinstance(network := run.trainer.rule.q.function, Network):
        layers = enumerate(network.plain_layers(network.parameters))
        return {
            f"{name}_{n}": a
            for n, layer in layers
            for name, a in zip(("weights", "biases"), layer, strict=True)
        }
    if (basis := run.trainer.basis) is None:
        raise InputError("this run keeps a table, and has no weights. Export its table instead.")
    return {"weights": run.trainer.rule.q.function.parameters, **basis.arrays}


def export_weights(run: Run, path: Path) -> None:
    """Those where the run stands."""
    check_export(path, "weights")
    arrays = weight_arrays(run)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
