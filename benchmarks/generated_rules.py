"""Compares the compiler with CPython on generated rules, for as long as you like.

    python -m benchmarks.generated_rules [--minutes 60] [--seed 1] [--folder differences]

Each program that differs is saved as a game file, with the difference at its top.
"""

import argparse
import sys
import textwrap
import time
from collections import Counter
from pathlib import Path

from tests.support.rule_programs.generator import generate
from tests.support.rule_programs.trial import Examiner, Result

LABELS = {
    "generated": "programs generated",
    "compiled": "compiled",
    "refused": "refusals (a program is tried again without the part in the way)",
    "answered": "calls answered by compiled code",
    "left": "calls left to Python, which answers",
    "raising": "calls left to Python, which raises",
    "differences": "programs that differ",
    "streak": "compiled since the last difference",
}


def save(result: Result, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    heading = textwrap.indent("\n".join(result.differences), "# ")
    path.write_text(f"{heading}\n{result.program.text}", encoding="utf-8")
    print(f"{path}:\n{heading}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=Path("differences"))
    options, counts = parser.parse_args(), Counter[str]()
    end = time.monotonic() + 60 * options.minutes
    with Examiner() as examiner:
        while time.monotonic() < end:
            number = counts["generated"]
            counts["generated"] += 1
            if not (program := examiner.call(generate, options.seed, number)):
                print(f"Program {number} is skipped: CPython itself does not get through it.")
                continue
            result = examiner(program)
            counts.update(result.counts, streak=result.counts["compiled"])
            if result.differences:
                counts["differences"], counts["streak"] = counts["differences"] + 1, 0
                save(result, options.folder / f"seed_{options.seed}_program_{number}.py")
            if counts["generated"] % 100 == 0:
                print(", ".join(f"{name} {counts[name]:,}" for name in LABELS), flush=True)
    for name, label in LABELS.items():
        print(f"{counts[name]:>9,}  {label}")
    return int(counts["differences"] > 0)


if __name__ == "__main__":
    sys.exit(main())
