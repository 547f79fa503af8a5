"""How soon a stroked frame of the 1080p clip comes back through `serve`, and what an unchanged shot costs."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import scoring
from segengine.cli.client import Client

_SHOT = Path(__file__).with_name("tabletop.json")
_FRAMES = (20, 60, 95, 130, 160)


def main() -> None:
    shot = json.loads(_SHOT.read_text())
    shot["plate"]["path"] = str(
        scoring.arguments(__doc__).parse_args().bench.absolute() / "clips" / shot["plate"]["path"]
    )
    client = Client(sys.executable)
    client.call("doctor")
    with tempfile.TemporaryDirectory() as scratch:
        file, out, cache = Path(scratch, "shot.json"), Path(scratch, "matte.####.exr"), Path(scratch, "cache")

        def run(first: int | None = None) -> tuple[float, float, dict]:
            """Seconds until the first frame, and until the last."""
            file.write_text(json.dumps(shot))
            start, times = time.monotonic(), []

            def note(event: dict) -> None:
                times.extend([time.monotonic() - start] * (event["event"] == "frame"))

            report = client.call("matte", note, source=file, out=out, cache=cache, first=first)
            return times[0], time.monotonic() - start, report

        _, whole, report = run()
        rows = {"the whole job": whole, "again, unchanged": median(run()[1] for _ in range(3))}
        start = time.monotonic()
        subprocess.run(
            [sys.executable, "-m", "segengine", "matte", file, "--out", out, "--cache", cache, "-q"], check=True
        )
        rows["again, unchanged, as a new command"] = time.monotonic() - start
        doubts, strokes = {doubt["frame"]: doubt for doubt in report["doubts"]}, []
        for frame in _FRAMES:
            x0, y0, x1, y1 = doubts[frame]["regions"][0]["box"]
            points = [[(x0 + x1) / 2 + step, (y0 + y1) / 2] for step in (-8, 8)]
            shot["subjects"][0].setdefault("corrections", []).append(
                {"kind": "foreground", "frame": frame, "points": points}
            )
            strokes.append(run(frame)[:2])
        rows["a stroke, until its frame is back"], rows["a stroke, until every frame is"] = map(
            median, zip(*strokes, strict=True)
        )
    client.close()
    scoring.print_table(
        ("", "seconds", "% of the whole"),
        ((name, f"{one:.2f}", f"{100 * one / whole:.1f}") for name, one in rows.items()),
    )


if __name__ == "__main__":
    main()
