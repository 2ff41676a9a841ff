import numpy as np
import pytest
from PIL import Image, ImageSequence

from gui.exports.encoders import VideoFrame, write_video

WHITE, RED, BLUE = 0xFFFFFF, 0xFF0000, 0x0000FF


def sliding_square(lefts, beats):
    """A red square of 32 pixels on white, above a blue floor."""
    for index, (left, held) in enumerate(zip(lefts, beats, strict=True)):
        pixels = np.full((96, 160), WHITE, np.uint32)
        pixels[64:], pixels[16:48, left : left + 32] = BLUE, RED
        yield VideoFrame(pixels, held, index / (len(lefts) - 1))


def test_a_gif_plays_each_frame_whole_and_for_its_beats(tmp_path):
    lefts = [0, 40, 40, 128]
    write_video(sliding_square(lefts, [1, 2, 3, 10]), tmp_path / "a.gif", lambda share: None)
    with Image.open(tmp_path / "a.gif") as video:
        assert video.info["loop"] == 0
        played = [(np.asarray(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(video)]
    assert [duration for _, duration in played] == [40, 80, 120, 400]
    for (seen, _), left in zip(played, lefts, strict=True):
        wanted = np.full((96, 160, 3), 255)
        wanted[64:], wanted[16:48, left : left + 32] = (0, 0, 255), (255, 0, 0)
        assert np.array_equal(seen, wanted)


def test_an_mp4_keeps_its_colours_and_repeats_a_frame_for_its_beats(tmp_path):
    av = pytest.importorskip("av")
    write_video(sliding_square([0, 64], [2, 3]), tmp_path / "a.mp4", lambda share: None)
    with av.open(str(tmp_path / "a.mp4")) as video:
        seen = [frame.to_ndarray(format="rgb24")[32, 80] for frame in video.decode(video=0)]
    assert np.allclose(seen, [(255, 255, 255)] * 2 + [(255, 0, 0)] * 3, atol=10)


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_progress_rises_to_the_end_without_a_leap(name, tmp_path):
    if name.endswith("mp4"):
        pytest.importorskip("av")
    shares = []
    write_video(sliding_square(range(21), [1] * 21), tmp_path / name, shares.append)
    assert (shares[0], shares[-1]) == (0, 1)
    assert np.diff(shares).min() >= 0 and np.diff(shares).max() < 0.051  # a frame is a twentieth


def test_a_gif_cancelled_near_its_end_leaves_no_file(tmp_path):
    def progress(share):
        if share > 0.9:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_video(sliding_square(range(21), [1] * 21), tmp_path / "a.gif", progress)
    assert not list(tmp_path.iterdir())
