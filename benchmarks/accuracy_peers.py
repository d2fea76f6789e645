"""The peers' graphs for benchmarks.accuracy. Runs in their environment: PEER TABLES.npz"""

import json
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.peers import andrey, flopsearch, java_tetrad
from benchmarks.timing import Contender, Marks, Rows


def _marks(contender: Callable[[str], Contender], task: str, rows: Rows) -> Marks:
    call, to_marks = contender(task)
    return to_marks(call(rows))


PEERS: dict[str, Callable[[Rows], Marks]] = {
    "Tetrad basis BOSS": partial(_marks, java_tetrad, "boss_spline"),
    "flopsearch": partial(_marks, flopsearch, "boss"),
    "andrey PC": partial(_marks, andrey, "pc"),
}

if __name__ == "__main__":
    search, tables = PEERS[sys.argv[1]], np.load(sys.argv[2])
    print(json.dumps([search(tables[name]).tolist() for name in tables.files]))
