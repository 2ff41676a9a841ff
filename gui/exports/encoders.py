"""Frames into a GIF or an MP4."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import GifImagePlugin, Image

from engine.arrays import Array
from engine.tasks.progress import ProgressCallback
from experiments.files.access import check_export, replacing
from gui.exports.shots import BEAT

_SAMPLED = 409  # one pixel in so many helps to choose the palette; a prime, so that it follows no grid
_UNCHANGED = 255  # the transparent colour's number, after the palette's own
_KEEP = 1  # GIF's word for leaving a frame in place under the next
_DRAWING = 0.5  # its share of the work on a GIF; the rest is writing


class VideoFrame(NamedTuple):
    pixels: Array  # by row and column, as 0xRRGGBB
    beats: int
    share: float  # of the whole video


def _as_strip(pixels: Array) -> Image.Image:
    return Image.frombytes("RGB", (len(pixels), 1), pixels.tobytes(), "raw", "BGRX")


class _Streaks(NamedTuple):
    """A frame as streaks of one colour. A scene has few, so they are small to keep and quick to recolour."""

    colours: Array
    lengths: Array
    shape: tuple[int, ...]

    @classmethod
    def of(cls, pixels: Array) -> Self:
        begins = np.ones(pixels.shape, bool)
        np.not_equal(pixels[:, 1:], pixels[:, :-1], out=begins[:, 1:])
        starts = np.flatnonzero(begins)
        return cls(pixels.take(starts), np.diff(starts, append=pixels.size).astype(np.uint16), pixels.shape)

    def indexed(self, palette: Image.Image) -> Array:
        """For each pixel, the number of the palette's nearest colour."""
        numbers = _as_strip(self.colours).quantize(palette=palette, dither=Image.Dither.NONE)
        return np.repeat(np.asarray(numbers), self.lengths).reshape(self.shape)


def _changes(pictures: Iterable[Array]) -> Iterator[tuple[Image.Image, tuple[int, int]]]:
    """The part of each picture that differs from the one before, and its corner. The rest is transparent."""
    before = None
    for picture in pictures:
        differs = np.ones(picture.shape, bool) if before is None else picture != before
        box = Image.fromarray(differs).getbbox() or (0, 0, 1, 1)
        yield Image.fromarray(np.where(differs, picture, np.uint8(_UNCHANGED))).crop(box), box[:2]
        before = picture


def _write_gif(frames: Iterable[VideoFrame], path: Path, progress: ProgressCallback) -> None:
    """One palette for all frames is many times quicker and smaller than one each, and does not flicker.

    Pillow's `save` encodes nothing until it has every frame, and then cannot be followed or cancelled,
    so it is asked for one frame at a time.
    """
    kept, samples, durations = [], [], []
    for index, frame in enumerate(frames):
        kept.append(_Streaks.of(frame.pixels))
        samples.append(frame.pixels.ravel()[index % _SAMPLED :: _SAMPLED].copy())
        durations.append(round(frame.beats * BEAT * 1000))
        progress(_DRAWING * frame.share)
    palette = _as_strip(np.concatenate(samples)).quantize(_UNCHANGED, Image.Quantize.MAXCOVERAGE, kmeans=1)
    height, width = kept[0].shape
    screen = Image.new("P", (width, height))
    screen.putpalette(bytes(palette.getpalette() or ()).ljust(3 * 256, b"\0"))
    with path.open("wb") as file:
        file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0})[0])
        for index, (part, corner) in enumerate(_changes(streaks.indexed(palette) for streaks in kept)):
            options = {"duration": durations[index], "transparency": _UNCHANGED, "disposal": _KEEP}
            file.writelines(GifImagePlugin.getdata(part, corner, **options))
            progress(_DRAWING + (1 - _DRAWING) * index / len(kept))
        file.write(b";")  # the end of a GIF


def _write_mp4(frames: Iterable[VideoFrame], path: Path, progress: ProgressCallback) -> None:
    import av

    try:
        with av.open(str(path), "w", "mp4", options={"movflags": "+faststart"}) as video:
            stream = video.add_stream("libx264", round(1 / BEAT), options={"crf": "20", "preset": "veryfast"})
            codec = stream.codec_context
            codec.pix_fmt = "yuv420p"  # the only kind that every player takes
            shown = 0
            for frame in frames:
                if not shown:
                    codec.height, codec.width = frame.pixels.shape
                channels = frame.pixels[..., None].view(np.uint8)
                picture = av.VideoFrame.from_ndarray(channels, "bgra").reformat(format="yuv420p")
                for _ in range(frame.beats):
                    picture.pts, shown = shown, shown + 1
                    video.mux(stream.encode(picture))
                progress(frame.share)
            video.mux(stream.encode())
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from None


def write_video(frames: Iterable[VideoFrame], path: Path, progress: ProgressCallback) -> None:
    suffix = check_export(path, "video")
    with replacing(path) as draft:
        if suffix == ".gif":
            _write_gif(frames, draft, progress)
        else:
            _write_mp4(frames, draft, progress)
    progress(1.0)
