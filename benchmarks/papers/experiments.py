"""Reproduce the experiments of the CheckHARD paper and of the out-of-distribution benchmark.

Each cell is appended to results/experiments.jsonl as it finishes. A run skips the cells that
are there, so it can be stopped and resumed; delete the file to start again. With --full-size
it makes the table of full_size.py instead.
"""

import re
import sys
from dataclasses import asdict

from benchmarks.common.bench import Bench
from benchmarks.common.harness import finished_rows, resumable, run_tables
from benchmarks.common.plan import all_cells
from benchmarks.papers.full_size import full_size

OPTIONS = {
    "--full-size": {"action": "store_true", "help": "whole training sets and no budget, on a GPU"},
    "--cells": {"default": "", "help": "a pattern for the cells' names"},
    "--list": {"action": "store_true", "help": "name the cells that are left"},
    "--hub": {
        "nargs": 2,
        "action": "append",
        "default": [],
        "metavar": ("DATA_SET", "MODEL"),
        "help": "one more target, such as: imdb textattack/bert-base-uncased-imdb",
    },
}


@resumable
def experiments(arguments):
    bench = Bench(arguments)
    for cell in all_cells(arguments.hub):
        if not re.search(arguments.cells, cell.name) or cell.name in finished_rows("experiments"):
            continue
        print(cell.name, flush=True)
        if not arguments.list:
            yield {"name": cell.name, **asdict(cell), **bench.measure(cell)}


def main():
    tables = {"full_size": full_size} if "--full-size" in sys.argv else {"experiments": experiments}
    run_tables(__doc__, OPTIONS, **tables)


if __name__ == "__main__":
    main()
