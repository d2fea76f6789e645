"""PCMCI+ and GIES. Runs in the peers' environment: PEER ARRAYS.npz, and prints JSON."""

import json
import sys
import time

import numpy as np


def andrey_pcmci(rows: np.ndarray, lags: np.ndarray) -> dict[str, object]:
    import andrey

    found = andrey.pcmciplus(rows, tau_max=int(lags), pc_alpha=0.01)
    same_step = np.argwhere(found.structure.lag(0).to_pcalg().T).tolist()
    lagged = [
        (a, b, k)
        for k in range(1, int(lags) + 1)
        for a, b in found.structure.lag(k).to_networkx().edges()
    ]
    return {"links": [(a, b, 0) for a, b in same_step] + lagged}


def tigramite_pcmci(rows: np.ndarray, lags: np.ndarray) -> dict[str, object]:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    graph = PCMCI(DataFrame(rows), ParCorr()).run_pcmciplus(tau_max=int(lags), pc_alpha=0.01)[
        "graph"
    ]
    return {"links": np.argwhere((graph != "") & (graph != "<--")).tolist()}


def gies(rows: np.ndarray, is_set: np.ndarray) -> dict[str, object]:
    import andrey

    found = andrey.gies(rows, is_set)
    links = [(a, b, 0) for a, b in np.argwhere(found.structure.to_pcalg().T).tolist()]
    return {"links": links, "score": found.metadata["score"]}


PEERS = {"andrey": andrey_pcmci, "tigramite": tigramite_pcmci, "gies": gies}

if __name__ == "__main__":
    peer, path = PEERS[sys.argv[1]], sys.argv[2]
    with np.load(path) as stored:
        arrays = list(stored.values())
    answers = []
    # The first case is run twice, so that no import or compilation is timed.
    for rows, option in [arrays[:2], *zip(arrays[::2], arrays[1::2], strict=True)]:
        started = time.process_time()
        answers.append(peer(rows, option) | {"seconds": time.process_time() - started})
    print(json.dumps(answers[1:]))
