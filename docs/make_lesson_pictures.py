"""Draws the picture on each lesson's card: the scene of its first experiment, a little way into training."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

import gui.scenes  # noqa: F401 - prepares pygame's environment

# isort: split
from PIL import Image

from experiments.config.reading import check, shipped
from experiments.lessons.reading import read_lesson
from experiments.runs.run import Run
from experiments.runs.snapshot import recorder_for
from gui.exports.picture import scene_image, trimmed
from gui.scenes.view import View

SIZE, STEPS = (264, 176), 1500


def main() -> None:
    for name in sys.argv[1:] or shipped("lessons"):
        pages = read_lesson(name).pages
        page = next((page for page in pages if page.study is None), pages[0])
        run = Run(page.study.variants[0].experiment if page.study else check(page.draft), engine="python")
        run.advance(STEPS)
        image = scene_image(
            run.spec, View(recorder_for(run).take(ahead=True), overlays=frozenset({"policy"}))
        )
        image = trimmed(image)
        image.thumbnail(SIZE, Image.Resampling.LANCZOS)
        image.quantize(128).save(shipped("lessons")[name].with_suffix(".png"), optimize=True)


if __name__ == "__main__":
    main()
