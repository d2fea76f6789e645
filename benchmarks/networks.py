"""Errors where the graph is known, beside pcalg's: python -m benchmarks.networks [FOLDER]

FOLDER holds `data/` with the data sets, which are not ours to ship, and `reference/` with pcalg's
answers on them.
"""

import json
import sys
from pathlib import Path

from core.io.files import read_file
from core.models.datasets import ReadOptions
from core.runtime.context import Context
from tests.cases import marks, matrix_input, pcalg_marks
from tests.core.test_pcalg import pcalgs_shd, total_shd
from tests.searching import run

CASES = ["gaussian/sachs", "discrete/sachs_discrete", "discrete/asia", "discrete/alarm"]
Marks = set[tuple[str, str]]


def errors(found: Marks, truth: Marks) -> str:
    """SHD, then the extra and the missing adjacencies."""
    pairs, true_pairs = set(map(frozenset, found)), set(map(frozenset, truth))
    shd = len(set(map(frozenset, found ^ truth)))
    return f"{shd} (+{len(pairs - true_pairs)}, -{len(true_pairs - pairs)})"


def simulations() -> None:
    theirs = [pcalgs_shd(key) for key in ("pc_default", "ges_default")]
    ours = [
        total_shd(lambda case, name=name: marks(run(matrix_input(case), name).graph))
        for name in ("pc", "ges", "boss")
    ]
    print("| pcalg PC | pcalg GES | pc | ges | boss |\n" + "|---" * 5 + "|")
    print("| " + " | ".join(f"{total / 40:.2f}" for total in theirs + ours) + " |\n")


def networks(folder: Path) -> None:
    print("| Data | True edges | pcalg PC | pcalg GES | pc | ges | boss |\n" + "|---" * 7 + "|")
    for name in CASES:
        case, context = json.loads((folder / "reference" / f"{name}.json").read_text()), Context()
        dataset, _ = read_file(folder / case["data"], ReadOptions())
        source = {"type": "dataset", "id": context.datasets.save(dataset)}
        truth, pcalg = pcalg_marks(case["truth_cpdag"]), case["pcalg"]
        theirs = [pcalg.get("pc_default") or pcalg["adapt_df_false"], pcalg.get("ges_default")]
        cells = [errors(pcalg_marks(answer["graph"]), truth) if answer else "" for answer in theirs]
        alpha = pcalg.get("alpha") or pcalg["pc_default"]["alpha"]
        for method, options in (("pc", {"alpha": alpha}), ("ges", {}), ("boss", {})):
            cells.append(
                errors(marks(run(source, method, context=context, **options).graph), truth)
            )
        print(f"| {Path(name).name} | {len(case['truth'])} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    simulations()
    for argument in sys.argv[1:]:
        networks(Path(argument))
