"""Reproduce the experiments of the CheckHARD paper and of the out-of-distribution benchmark.

Each cell is appended to results/experiments.jsonl as it finishes. A run skips the cells that
are there, so it can be stopped and resumed; delete the file to start again.
"""

import json
import re
import time
from dataclasses import asdict

from bench import Bench
from common import EXPERIMENT_LOG, finished_cells, hardware, parse
from plan import all_cells
from targets import target_parser


def main():
    arguments = target_parser(__doc__)
    arguments.add_argument("--only", default="", help="a pattern for the cells' names")
    arguments.add_argument("--list", action="store_true", help="name the cells that are left")
    arguments.add_argument(
        "--hub",
        nargs=2,
        action="append",
        default=[],
        metavar=("DATA_SET", "MODEL"),
        help="one more target, such as: imdb textattack/bert-base-uncased-imdb",
    )
    bench = Bench(arguments := parse(arguments))
    for cell in all_cells(arguments.hub):
        if not re.search(arguments.only, cell.name) or cell.name in finished_cells():
            continue
        print(cell.name, flush=True)
        if not arguments.list:
            start, measures = time.perf_counter(), bench.measure(cell)
            record = {"name": cell.name, **asdict(cell), "hardware": hardware(), **measures}
            with EXPERIMENT_LOG.open("a") as log:
                log.write(json.dumps(record) + "\n")
            if cell.detector == "CheckHard" and not cell.sees:
                bench.checkhard_scores(cell)  # for gap.py
            print(f"  took {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
