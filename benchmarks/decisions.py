"""The time of an agent's decision, with each form of the column operations, against a release."""

import argparse
import re
import statistics
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CASES = [
    "BorgRepack-v0 400",
    "BorgRepack-v0 3 cluster.machines=1000",
    "GpuPack-v0 15 actions.devices=true",
]
VECTORS = ["--add-modules=jdk.incubator.vector", "-Dclustergym.vectors=true"]
FORMS = {"Vectors": VECTORS, "AVX2 alone": [*VECTORS, "-XX:UseAVX=2"], "Plain": []}


def microseconds(jar: Path, flags: list[str], case: str) -> float:
    opens = re.findall(r"--add-opens=[\w./]+=ALL-UNNAMED", (ROOT / "pom.xml").read_text())
    source = ROOT / "benchmarks/decisions/Decisions.java"
    command = ["java", "-XX:+UseParallelGC", *opens, *flags, "-cp", str(jar), str(source)]
    return float(subprocess.check_output([*command, *case.split()], stderr=subprocess.DEVNULL))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="its clustergym.jar")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    ours = Path(
        subprocess.check_output(ROOT / "scripts/build", text=True).strip(), "clustergym.jar"
    )
    print(f"| Microseconds (times as fast) | The release | {' | '.join(FORMS)} |")
    print("|---" + "|--:" * (1 + len(FORMS)) + "|")
    for case in CASES:
        rounds = [
            [microseconds(args.release, [], case)]
            + [microseconds(ours, flags, case) for flags in FORMS.values()]
            for _ in range(args.rounds)
        ]
        cells = [
            f"{statistics.median(each[i] for each in rounds):.2f} "
            f"({statistics.median(each[0] / each[i] for each in rounds):.1f})"
            for i in range(1 + len(FORMS))
        ]
        print(f"| `{case}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
