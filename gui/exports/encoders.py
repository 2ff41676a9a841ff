"""Frames into a GIF or an MP4."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from agents.planning import Tick
from experiments.files import check_export, replacing
from gui.exports.shots import BEAT

Frames = Iterable[tuple[Image.Image, int]]  # each with its beats
_SAMPLED = 211  # one pixel in so many helps to choose the palette; a prime, so that it follows no grid


def _write_gif(frames: Frames, path: Path, tick: Tick) -> None:
    """One palette for all frames is many times quicker and smaller than one each, and does not flicker."""
    packed, samples, durations = [], [], []
    for index, (image, beats) in enumerate(frames):
        pixels, size = image.tobytes(), image.size
        packed.append(zlib.compress(pixels, 1))
        samples.append(np.frombuffer(pixels, np.uint8).reshape(-1, 3)[index % _SAMPLED :: _SAMPLED].copy())
        durations.append(round(beats * BEAT * 1000))
    palette = Image.fromarray(np.concatenate(samples)[None]).quantize(
        255, Image.Quantize.MAXCOVERAGE, kmeans=1
    )

    def indexed() -> Iterator[Image.Image]:
        for pixels in packed:
            tick()
            image = Image.frombytes("RGB", size, zlib.decompress(pixels))
            yield image.quantize(palette=palette, dither=Image.Dither.NONE)

    images = indexed()
    next(images).save(
        path, "GIF", save_all=True, append_images=images, duration=durations, loop=0, optimize=True
    )


def _write_mp4(frames: Frames, path: Path) -> None:
    import av

    try:
        with av.open(str(path), "w", "mp4", options={"movflags": "+faststart"}) as video:
            stream = video.add_stream("libx264", round(1 / BEAT), options={"crf": "20", "preset": "veryfast"})
            stream.pix_fmt, shown = "yuv420p", 0  # the only kind that every player takes
            for image, beats in frames:
                if not shown:
                    stream.width, stream.height = image.size
                frame = av.VideoFrame.from_image(image).reformat(format="yuv420p")
                for _ in range(beats):
                    frame.pts, shown = shown, shown + 1
                    video.mux(stream.encode(frame))
            video.mux(stream.encode())
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from None


def write_video(frames: Frames, path: Path, tick: Tick) -> None:
    suffix = check_export(path, "video")
    with replacing(path) as draft:
        if suffix == ".gif":
            _write_gif(frames, draft, tick)
        else:
            _write_mp4(frames, draft)
