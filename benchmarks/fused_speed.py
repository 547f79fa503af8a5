"""CPU time for a frame of the benchmark's shots, files included and from an empty cache, beside SAM 2.1 tiny."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import segengine
from benchmarks import hint_styles, scoring
from segengine.arrays import BACKGROUND, FOREGROUND, Box
from segengine.footage import open_plate

_SAM = "facebook/sam2.1-hiera-tiny"
_SAM_FRAMES = 8
_SAM_SIDE = 1024


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def through_api(shot: Path, scratch: Path) -> None:
    segengine.matte(shot / "plate", scratch / "m.####.exr", hints=shot / "hints", cache=scratch / "cache")


def through_command(shot: Path, scratch: Path) -> None:
    options = ["--hints", shot / "hints", "--out", scratch / "m.####.exr", "--cache", scratch / "cache", "--quiet"]
    subprocess.run([sys.executable, "-m", "segengine", "matte", shot / "plate", *options], check=True)


def sam(shot: Path) -> float:
    """One thread, as its fastest use of CPU time. Loading the model and reading the frames are not counted."""
    import torch
    from transformers import Sam2VideoInferenceSession, Sam2VideoModel

    torch.set_num_threads(1)
    model, plate = Sam2VideoModel.from_pretrained(_SAM).eval(), open_plate(shot / "plate")
    pixels = torch.from_numpy(np.stack([plate.read(frame).pixels for frame in plate.frames[:_SAM_FRAMES]])) / 255
    pixels = (pixels - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    video = torch.nn.functional.interpolate(pixels.permute(0, 3, 1, 2), (_SAM_SIDE, _SAM_SIDE), mode="bilinear")
    session = Sam2VideoInferenceSession(video, plate.size[1], plate.size[0], dtype=torch.float32)
    _, hint = next(hint_styles.images(shot / "hints"))
    box, inner = Box.around(hint != BACKGROUND), np.argwhere(hint == FOREGROUND)[:, ::-1]
    points = torch.tensor(np.array([box[:2], box[2:], inner[len(inner) // 2]]) * _SAM_SIDE / plate.size).float()
    prompt = {"point_coords": points[None, None], "point_labels": torch.tensor([[[2, 3, 1]]])}
    session.add_point_inputs(session.obj_id_to_idx(1), 0, prompt)
    session.obj_with_new_inputs = [1]
    start = time.process_time()
    with torch.inference_mode():
        for index in range(_SAM_FRAMES):
            model(session, frame_idx=index)
    return (time.process_time() - start) / _SAM_FRAMES


def main() -> None:
    shots = scoring.shots(scoring.arguments(__doc__).parse_args().bench)
    frames = sum(len(open_plate(shot / "plate").frames) for shot in shots)
    seconds = {}
    for name, run in (
        ("compiling", through_api),
        ("Python API", through_api),
        ("a command for each shot", through_command),
    ):
        start = cpu_seconds()
        for shot in shots[:1] if name == "compiling" else shots:
            with tempfile.TemporaryDirectory() as scratch:
                run(shot, Path(scratch))
        seconds[name] = (cpu_seconds() - start) / frames
    del seconds["compiling"]
    seconds["SAM 2.1 tiny"] = theirs = sam(shots[0])
    rows = ((name, f"{1000 * one:.0f}", f"{theirs / one:.0f}") for name, one in seconds.items())
    scoring.print_table(("", "CPU ms a frame", "times as fast as SAM"), rows)


if __name__ == "__main__":
    main()
