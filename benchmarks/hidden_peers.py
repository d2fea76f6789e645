"""The peers' searches for hidden causes. Runs in their environment: PEER TABLES.npy"""

import json
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from benchmarks.tetrad import data_set, start
from benchmarks.timing import Marks, Rows, names_for

NO_EDGE, TAIL, HEAD, CIRCLE = -1, 0, 1, 2


def andrey(search: str, rows: Rows, **options: float) -> Marks:
    import andrey

    # With no limit on its sets, a wide table can take it minutes.
    depth = 3 if rows.shape[1] > 100 else None
    found = getattr(andrey, search)(rows, alpha=0.01, max_depth=depth, **options)
    codes = found.structure.to_numpy()
    # Its cell [a, b] is the mark at a: none, a tail, an arrowhead or a circle.
    ends: Marks = codes.T.astype(int) - 1
    return ends


def tetrad_port(search: str, rows: Rows) -> Marks:
    import pandas
    from tetrad_port import TetradPort

    frame = pandas.DataFrame(rows, columns=names_for(rows))
    found, _ = getattr(TetradPort(), search)(frame, alpha=0.01, penalty_discount=2)
    return _ends(found["edges"], rows.shape[1])


def tetrad_rfci(rows: Rows) -> Marks:
    tetrad = start("7.6.3")
    data = data_set(tetrad, rows)
    graph = tetrad.search.Rfci(tetrad.search.test.IndTestFisherZ(data, 0.01)).search()
    return _ends(map(str, graph.getEdges()), rows.shape[1])


def _ends(edges: Iterable[str], p: int) -> Marks:
    ends = np.full((p, p), NO_EDGE)
    marks = {"-": TAIL, "<": HEAD, ">": HEAD, "o": CIRCLE}
    for source, link, target, *_ in map(str.split, edges):
        a, b = int(source[1:]), int(target[1:])
        ends[b, a], ends[a, b] = marks[link[0]], marks[link[-1]]
    return ends


PEERS: dict[str, Callable[[Rows], Marks]] = {
    "andrey FCI": partial(andrey, "fci"),
    "andrey GFCI": partial(andrey, "gfci", lambda_value=2),
    "Tetrad RFCI": tetrad_rfci,
    "tetrad-port GFCI": partial(tetrad_port, "run_gfci"),
    "tetrad-port BOSS-FCI": partial(tetrad_port, "run_boss_fci"),
}

if __name__ == "__main__":
    search, tables, runs = PEERS[sys.argv[1]], np.load(sys.argv[2]), []
    search(np.ascontiguousarray(tables[0][:, :8]))  # imports load here, untimed
    for rows in tables:
        started = time.process_time(), time.perf_counter()
        ends = search(rows)
        # Java compiles on other threads, which the processor's time would count.
        seconds = min(time.process_time() - started[0], time.perf_counter() - started[1])
        runs.append((ends.tolist(), seconds))
    print(json.dumps(runs))
