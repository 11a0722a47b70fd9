"""Times a batch over a pool of 256 generated cities, and measures its server. It needs Linux."""

import os
import time
from pathlib import Path

import hamelin


def report(stage: str, start: float) -> None:
    (server,) = (pid for task in Path("/proc/self/task").iterdir() for pid in _children(task))
    ticks = Path(f"/proc/{server}/stat").read_text().split()[13:15]
    cpu = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    peak = int(Path(f"/proc/{server}/status").read_text().partition("VmHWM:")[2].split()[0]) >> 10
    print(f"{stage}: {time.perf_counter() - start:.1f} s, {cpu:.1f} s of CPU, at most {peak} MB")


def _children(task: Path) -> list[str]:
    return (task / "children").read_text().split()


def main() -> None:
    start = time.perf_counter()
    with hamelin.make("rescue", 256, map_seed=range(256)) as envs:
        report("made", start)
        envs.reset(seed=0)
        report("reset", start)


if __name__ == "__main__":
    main()
