"""Run the benchmarks, each in a process of its own and on one thread.

    uv run --group peers python -m benchmarks [GROUP or NAME ...]

With no argument it runs them all. It needs Chromium, `Rscript` with mgcv, and PostgreSQL's server programs.
"""

import os
import subprocess
import sys

GROUPS = {
    "speed": [
        "dashboard",
        "interfaces",
        "assessment",
        "untuned",
        "one_day",
        "knowledge",
        "scaling",
        "logistic",
        "charts",
        "design",
    ],
    "accuracy": ["calibration", "following", "constructions", "stages", "model_checks"],
    "robustness": ["fuzz", "limits", "endurance"],
}
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


def main(asked):
    names = [name for word in asked or GROUPS for name in GROUPS.get(word, [word])]
    if unknown := set(names).difference(*GROUPS.values()):
        sys.exit(f"There is no benchmark {min(unknown)!r}. They are: {GROUPS}")
    failed = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=os.environ | ONE_THREAD).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
