"""The peers' library calls. Runs in their environment: PEER TASK ROWS.npy"""

import multiprocessing
import os
import sys
from functools import partial
from typing import Any

import numpy as np

from benchmarks.tetrad import data_set, start
from benchmarks.timing import RESAMPLES, Contender, Marks, Rows, names_for, report


def andrey(task: str) -> Contender:
    import andrey

    categorical = {"score_func": "local_score_BIC_categorical"}
    calls = {
        "pc": partial(andrey.pc, alpha=0.01, indep_test="fisherz"),
        "ges": partial(andrey.ges, lambda_value=1),
        "pc_g2": partial(andrey.pc, alpha=0.01, indep_test="gsq"),
        "ges_discrete": partial(andrey.ges, lambda_value=1, **categorical),
        "boss_discrete": partial(andrey.boss, lambda_value=1, seed=0, **categorical),
    }
    return calls[task], lambda output: output.structure.to_pcalg().T != 0


def flopsearch(task: str) -> Contender:
    import flopsearch

    restarts = {"boss": 20, "boss_once": 0}[task]
    return lambda rows: flopsearch.flop(rows, 2.0, restarts=restarts), lambda g: np.array(g) != 0


def _tetrad_pc(rows: Rows) -> tuple[int, list[str]]:
    import pandas
    from tetrad_port import TetradPort

    frame = pandas.DataFrame(rows, columns=names_for(rows))
    return rows.shape[1], TetradPort().run_pc(frame, alpha=0.01, depth=-1)[0]["edges"]


def _tetrad_marks(found: tuple[int, list[str]]) -> Marks:
    p, edges = found
    marks = np.zeros((p, p), bool)
    for source, kind, target, *_ in map(str.split, edges):
        a, b = int(source[1:]), int(target[1:])
        marks[a, b], marks[b, a] = True, kind != "-->"
    return marks


def _tetrad_resample(rows: Rows, index: int) -> tuple[int, list[str]]:
    return _tetrad_pc(rows[np.random.default_rng(index).integers(len(rows), size=len(rows))])


def tetrad_port(task: str) -> Contender:
    if task == "pc":
        return _tetrad_pc, _tetrad_marks
    cores = os.cpu_count() or 1
    pool = multiprocessing.Pool(cores)

    def bootstrap(rows: Rows) -> list[Any]:
        return pool.map(partial(_tetrad_resample, rows), range(RESAMPLES), RESAMPLES // cores)

    return bootstrap, lambda found: np.mean([m | m.T for m in map(_tetrad_marks, found)], axis=0)


def java_tetrad(task: str) -> Contender:
    """BOSS on three basis functions for each variable, at penalty 2 and with one start."""
    assert task == "boss_spline"
    tetrad = start("7.6.8")

    def boss(rows: Rows) -> tuple[int, list[str]]:
        score = tetrad.search.score.BasisFunctionBicScore(data_set(tetrad, rows), 3, 0)
        score.setPenaltyDiscount(2)
        search = tetrad.search.PermutationSearch(tetrad.search.Boss(score))
        search.setSeed(0)
        return rows.shape[1], [str(edge) for edge in search.search().getEdges()]

    return boss, _tetrad_marks


if __name__ == "__main__":
    peer, task, path = sys.argv[1:]
    peers = {
        "andrey": andrey,
        "flopsearch": flopsearch,
        "tetrad-port": tetrad_port,
        "Tetrad": java_tetrad,
    }
    # Java compiles its busiest code while it runs.
    report(peers[peer](task), path, rehearsals=2 if peer == "Tetrad" else 0)
