"""Time ten-fold cross-validation over 100 values of λ, plus the refit, beside the peers.

python -m benchmarks.engine                  # the shapes that have targets
python -m benchmarks.engine tall wide 'cox-*'
python -m benchmarks.engine --random 30      # problems drawn at random
python -m benchmarks.engine --real FOLDER    # real tables
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from statistics import median

from benchmarks.engine.contest import Contest
from benchmarks.engine.race import Finish, commands, race
from benchmarks.engine.real import real_contests
from benchmarks.engine.shapes import TARGETS, Shape, random_shape

_LONGEST = 120.0  # seconds for the first peer. Later ones stop once they cannot be the fastest


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shapes", nargs="*", help=", ".join(shape.name for shape in TARGETS))
    parser.add_argument("--random", type=int, metavar="COUNT", default=0)
    parser.add_argument("--real", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=0, help="of the data, or the first problem")
    more = {"action": "append", "default": [], "help": "another one, which has some of the peers"}
    parser.add_argument("--python", "--adelie", **more)
    parser.add_argument("--rscript", **more)
    parser.add_argument("--peers", help="a comma list, in place of all that are installed")
    parser.add_argument("--cores", type=int, default=1, help="also time regbench on this many")
    options = parser.parse_args()

    peers = commands(options.python, options.rscript)
    ours = peers.pop("regbench")
    assert ours
    wanted = options.peers.split(",") if options.peers else list(peers)
    for name in wanted:
        if not peers[name]:
            print(f"Skipping {name}, which is not installed (see docs/speed.md).")
    present = {name: command for name in wanted if (command := peers[name])}
    ratios = []
    for shape, contest in _contests(options):
        print(f"\n{shape.name}: {shape}")
        ratios.append(_compare(contest, ours, present, options.cores))
        verdict = "met" if ratios[-1] >= shape.target else "MISSED"
        print(f"  {ratios[-1]:.1f}× the fastest peer; target {shape.target:g}×, {verdict}")
    print(f"\nWorst {min(ratios):.1f}×, median {median(ratios):.1f}×.")


def _contests(options: argparse.Namespace) -> Iterator[tuple[Shape, Contest]]:
    if options.real:
        return real_contests(options.real, options.seed)
    shapes = [random_shape(options.seed + i) for i in range(options.random)] or [
        shape for shape in TARGETS if any(fnmatch(shape.name, one) for one in options.shapes or "*")
    ]
    return ((shape, shape.draw(options.seed)) for shape in shapes)


def _compare(contest: Contest, ours: list[str], peers: dict[str, list[str]], cores: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        contest.save(folder)
        contest.save_for_r(folder)
        own = race(ours, contest, folder, 10 * _LONGEST)
        assert own
        _show("regbench", own, own)
        print(f"  {'':<9} its peak is {own.memory / (8 * contest.X.size):.1f}× the size of X")
        if cores > 1 and (threaded := race(ours, contest, folder, 10 * _LONGEST, cores)):
            print(f"  {'':<9} {own.seconds / threaded.seconds:.2f}× as fast on {cores} cores")
        fastest = _LONGEST
        for peer, command in peers.items():
            try:
                finish = race(command, contest, folder, fastest)
            except subprocess.CalledProcessError:
                print(f"  {peer:<9} failed")
                continue
            if finish:
                _show(peer, finish, own)
                fastest = min(fastest, finish.seconds)
    return fastest / own.seconds


def _show(name: str, finish: Finish, own: Finish) -> None:
    if finish.was_stopped:
        print(f"  {name:<9} stopped: over {finish.seconds:.3f} s", flush=True)
        return
    print(
        f"  {name:<9} {finish.seconds:8.3f} s {finish.seconds / own.seconds:7.1f}×   "
        f"gap {finish.gap:7.1e}   peak {finish.memory / 1e6:5.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    main()
