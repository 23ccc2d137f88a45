"""The time of a whole short command, in turns with the jar of an earlier release."""

import argparse
import resource
import statistics
import subprocess
import time

from speed import LAUNCHER, spread


def seconds(command: list[str]) -> tuple[float, float]:
    """On the clock, and of all processors together."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    clock, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return clock, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", metavar="JAR", help="the clustergym.jar of an earlier release")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--line", default="evaluate BorgSynth-v0 --policy best-fit --episodes 1")
    args = parser.parse_args()
    commands = [
        [*program, *args.line.split()]
        for program in ([str(LAUNCHER)], ["java", "-jar", args.release])
    ]
    # The first round may build the jars and the archive of classes, and is left out.
    rounds = [[seconds(command) for command in commands] for _ in range(args.rounds + 1)][1:]
    print(f"| `{args.line}` | Seconds | The release's | Ratio (range) |\n|---|--:|--:|--:|")
    for kind, name in enumerate(["On the clock", "CPU time"]):
        ours, theirs = ([each[side][kind] for each in rounds] for side in (0, 1))
        ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
        print(
            f"| {name} | {statistics.median(ours):.2f} | {statistics.median(theirs):.2f} | "
            f"{spread(ratios)} |"
        )
