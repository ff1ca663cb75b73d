import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import files, goals, throughput

_ISOLATED = "BATCHSCRAPER_BENCHMARK_ISOLATED"
GOALS = {
    "throughput": throughput.throughput,
    "process": goals.scrapy_process,
    "politeness": goals.politeness,
    "flat": goals.flat_cost,
    "million": goals.million,
    "exports": files.exports,
    "cluster": files.cluster,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed")
    parser.add_argument("data", type=Path, help="The folder that holds wcxb/dev/html.")
    parser.add_argument("--only", nargs="+", choices=GOALS, default=list(GOALS))
    parser.add_argument("--scale", type=float, default=1, help="A factor for the lists' lengths.")
    arguments = parser.parse_args()
    if not (pages := arguments.data / "wcxb/dev/html").is_dir():
        parser.error(f"{pages} is no folder")
    _isolate()
    sys.stdout.reconfigure(line_buffering=True)
    command = [sys.executable, "-m", "benchmarks.speed.server", pages]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            print(f"{os.cpu_count()} cores, {os.uname().machine}, load {os.getloadavg()[0]:.1f}")
            print(f"Real pages are WCXB's {len(list(pages.glob('*.html.gz'))):,}, repeated.")
            for name in arguments.only:
                with tempfile.TemporaryDirectory() as folder:
                    GOALS[name](Path(folder), arguments.scale)
        finally:
            server.kill()


def _isolate() -> None:
    """Real pages name real sites, so all of this runs in a network namespace with only loopback."""
    if not os.environ.get(_ISOLATED):
        os.environ[_ISOLATED] = "1"
        again = [sys.executable, "-m", "benchmarks.speed", *sys.argv[1:]]
        script = 'ip link set lo up && exec "$@"'
        os.execvp("unshare", ["unshare", "-rn", "sh", "-c", script, "sh", *again])


main()
