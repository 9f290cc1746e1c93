"""What one new turn costs to capture, in a small transcript and in a large one.

Usage: python benchmarks/catch_up.py [SMALL_MEGABYTES LARGE_MEGABYTES]   (1 and 100 by default)
"""

import statistics
import sys
import time

from made_sessions import MEGABYTE, Writer, scratch

from hardwon.project.sessions.sync import capture_transcript
from hardwon.project.workspace import open_workspace

TURNS = 40
# "The same", with room for noise.
MOST_TIMES_SLOWER = 1.25


def main(sizes: list[int]) -> float:
    with scratch() as place:
        writer, ws = Writer(place), open_workspace(place.repo, env=place.env)
        paths = [writer.session(size * MEGABYTE) for size in sizes]
        for path in paths:
            capture_transcript(ws, "claude-code", path)
        timings: list[list[float]] = [[] for _ in paths]
        for _ in range(TURNS):
            for path, taken in zip(paths, timings, strict=True):
                writer.add_turn(path)
                start = time.perf_counter()
                report = capture_transcript(ws, "claude-code", path)
                taken.append(time.perf_counter() - start)
                if report.excerpts != 1:
                    sys.exit(f"One turn gave {report.excerpts} excerpts.")
    small, large = map(statistics.median, timings)
    print(f"{sizes[0]} MB: {small * 1000:.1f} ms; {sizes[1]} MB: {large * 1000:.1f} ms ({large / small:.2f}x)")
    return large / small


if __name__ == "__main__":
    sys.exit(main([int(size) for size in sys.argv[1:]] or [1, 100]) > MOST_TIMES_SLOWER)
