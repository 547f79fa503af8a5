"""Run by the engine's Python, which has the libraries: writes the footage that the tests open in Blender.

A red square moves right over blue, by STEP pixels a picture, so its place tells which picture is on screen.
"""

import json
import sys
from fractions import Fraction
from pathlib import Path

WIDTH, HEIGHT, LENGTH = 128, 80, 8
LEFT, TOP, SIDE, STEP = 30, 18, 30, 3
CASES = Path(__file__).parents[1] / "cases"
PHONE_TIMES = (0, 20, 40, 100, 110, 120, 130, 160)
"""In 600ths of a second: a stall, and then a rush."""


def main(folder):
    import av
    import numpy as np
    import OpenImageIO as oiio

    def picture(index, height=HEIGHT, width=WIDTH, left=LEFT):
        pixels = np.full((height, width, 3), (40, 90, 170), float)
        pixels[TOP : TOP + SIDE, left + STEP * index :][:, :SIDE] = 210, 60, 40
        return (pixels + np.random.default_rng(index).normal(0, 2, pixels.shape)).astype("u1")

    def write(path, pixels):
        path.parent.mkdir(exist_ok=True)
        assert oiio.ImageBuf(np.ascontiguousarray(pixels)).write(str(path))

    def film(path, pictures, times, rotation=0):
        with av.open(path, "w") as movie:
            stream = movie.add_stream("libx264", rate=30, options={"qp": "1", "bf": "0"})
            codec = stream.codec_context
            codec.height, codec.width = pictures[0].shape[:2]
            codec.pix_fmt, codec.time_base = "yuv444p", Fraction(1, 600)
            if rotation:
                stream.set_display_rotation(rotation)
            for pixels, time in zip(pictures, times, strict=True):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
                frame.pts, frame.time_base = time, Fraction(1, 600)
                movie.mux(stream.encode(frame))
            movie.mux(stream.encode())

    for index in range(LENGTH):
        write(folder / "plate" / f"plate.{1001 + index}.png", picture(index))
    even = range(0, 20 * LENGTH, 20)
    film(folder / "movie.mp4", [picture(index) for index in range(LENGTH)], even)
    on_its_side = [np.rot90(picture(index, 128, 96)) for index in range(LENGTH)]
    film(folder / "phone.mp4", on_its_side, PHONE_TIMES, rotation=-90)
    film(folder / "upright.mp4", on_its_side, even, rotation=-90)
    write(folder / "green.png", np.full((20, 20, 3), (0, 255, 0), "u1"))
    for table in ("thresholds", "soft_alpha"):
        cases = json.loads((CASES / f"{table}.json").read_bytes())["cases"]
        maps = [case.get("maps") or [1, 1, case["c"]] for case in cases]
        write(folder / f"{table}.exr", np.array([maps] * 4, "f4"))
    random = np.random.default_rng(0)
    maps = np.dstack([10 ** random.uniform(-8, 1, (HEIGHT, WIDTH, 2)), random.random((HEIGHT, WIDTH))])
    write(folder / "random.exr", maps.astype("f4"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
