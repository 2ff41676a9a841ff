"""Makes every picture in the manual anew, by using the real window as the tour does."""

import io
import os
import sys
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))

from driver import Driver
from PIL import Image
from PyQt6.QtCore import QBuffer

from experiments.scripts.session import Launch
from gui.scenes.drawing.palette import DARK, LIGHT
from gui.widgets.theme import theme
from gui.window.tabs import COMPARE, WATCH
from playback.messages import Mode
from playback.player import Player

FOLDER = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("pictures")
SIZE, FILM_SIZE, FILM_MS = (1280, 720), (960, 540), 160


def grab(driver: Driver) -> Image.Image:
    buffer = QBuffer()
    driver.window.grab().save(buffer, "BMP")
    return Image.open(io.BytesIO(buffer.data().data())).convert("RGB")


def picture(driver: Driver, name: str) -> None:
    driver.wait(1.5)
    driver.watch.notice.withdraw("new", "presenter")
    driver.wait(0.3)
    grab(driver).save(FOLDER / f"{name}.png", optimize=True)


def film(driver: Driver) -> None:
    """The time-lapse, at twice its speed. One palette for all frames keeps the file small."""
    driver.do(Player.play)
    frames = []
    while driver.frame.mode is Mode.PLAYING:
        frames.append(grab(driver).resize(FILM_SIZE, Image.Resampling.LANCZOS))
        driver.wait(2 * FILM_MS / 1000)
    driver.wait(1)
    frames.append(grab(driver).resize(FILM_SIZE, Image.Resampling.LANCZOS))
    sheet = Image.new("RGB", (FILM_SIZE[0], FILM_SIZE[1] * 6))
    for row in range(6):
        sheet.paste(frames[row * (len(frames) - 1) // 5], (0, row * FILM_SIZE[1]))
    palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [FILM_MS] * len(rest) + [3000]
    first.save(FOLDER / "tdlab.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def script(driver: Driver) -> None:
    """One of the tests' scripts, seeded, at the first update that tdlab finds wrong."""
    source = Path(__file__).parents[1] / "tests" / "inputs" / "scripts" / "binned_sarsa.py"
    driver.watch.start_script(Launch(source, seed=0))
    driver.settle()
    driver.finish()
    driver.until(lambda: driver.frame.script.remarks)
    driver.do(Player.go_to_recorded, driver.frame.script.remarks[0].step)
    picture(driver, "script")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    driver = Driver()
    window = driver.window
    theme.apply(LIGHT)
    window.resize(*SIZE)
    driver.open("frozen-lake")
    film(driver)
    driver.do(Player.go_to_step, driver.frame.bookmarks[0].steps)
    picture(driver, "first-reward")
    driver.do(Player.back)
    driver.do(Player.change, "alpha", 0.9)
    driver.finish()
    picture(driver, "branches")

    driver.open("cart-pole")
    driver.finish()
    driver.do(Player.go_to, driver.frame.place.total, 120)
    driver.until(lambda: driver.frame.place.total in driver.frame.curves.branches[0].sampled)
    picture(driver, "cart-pole")

    script(driver)

    window.tabs.show_tab(COMPARE)
    window.tabs.compare.open("sarsa-vs-q")
    window.tabs.compare.start()
    driver.until(lambda: not window.tabs.compare.is_running)
    picture(driver, "compare")

    window.tabs.show_tab(WATCH)
    driver.open("frozen-lake")
    driver.do(Player.go_to, 9000, 6)
    theme.apply(DARK)
    window.appearance.present(True)
    window.showNormal()  # the size of a projector, whatever this screen's is
    window.resize(*SIZE)
    theme.apply(zoom=1.45)
    picture(driver, "presenter")
    window.close()


if __name__ == "__main__":
    main()
