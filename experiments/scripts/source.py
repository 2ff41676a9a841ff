"""The Python text of a script or a notebook."""

import re
from pathlib import Path

import orjson

from engine.errors import InputError
from experiments.files.access import read_text

SUFFIXES = ".py", ".ipynb"
_TIMING = re.compile(r"^(\s*)%time\s+")
_MAGIC = re.compile(r"^(\s*)((\w+\s*=\s*)?(!(?!=)|%%?[A-Za-z])|(pip3?|conda|apt-get) +install |[\w.]+\?\??$)")
_PYTHON_CELLS = "%%time", "%%capture", "%%prun"


def _cell_lines(text: str) -> list[str]:
    lines = text.splitlines()
    if text.lstrip().startswith("%%") and not text.lstrip().startswith(_PYTHON_CELLS):
        return [f"# {line}" for line in lines]
    kept, continued = [], False
    for line in (_TIMING.sub(r"\1", line) for line in lines):
        magic = _MAGIC.match(line)
        if continued or magic:
            indent = magic[1] if magic and not continued else ""
            continued, line = line.endswith("\\"), f"{indent}{'pass  ' if indent else ''}# {line.strip()}"
        kept.append(line)
    return kept


def read_script(path: Path) -> str:
    """A notebook's code cells are joined, each under a comment, with magics and shell lines as comments."""
    text = read_text(path)
    if path.suffix.lower() != ".ipynb":
        return text
    try:
        cells = [
            "".join(cell["source"]) for cell in orjson.loads(text)["cells"] if cell["cell_type"] == "code"
        ]
    except ValueError, LookupError, TypeError:
        raise InputError(f"{path.name} is not a Jupyter notebook. Save it again from Jupyter.") from None
    return "".join(
        "\n".join([f"# Cell {number}", *_cell_lines(cell), "", ""]) for number, cell in enumerate(cells, 1)
    )
