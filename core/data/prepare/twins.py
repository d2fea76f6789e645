"""Categories that differ only in their labels, as a deterministic node and its parent may."""

from collections import defaultdict

import numpy as np

from core.data.rows import Rows
from core.data.survey.columns import number_by_appearance
from core.models.base import Notice
from core.models.errors import quoted


def find_twins(rows: Rows, warnings: list[Notice]) -> list[list[int]]:
    """Each group of variables that sort the rows alike, in the order of their names."""
    if len(rows.levels) < 2:
        return []
    alike = defaultdict(list)
    # A few rows tell most columns apart.
    heads = np.nan_to_num(rows.values[list(rows.levels), :64], nan=-1)
    for v, codes in zip(rows.levels, heads, strict=True):
        alike[len(rows.levels[v]), (codes[:, None] == codes).tobytes()].append(v)
    same = defaultdict(list)
    for v in (v for group in alike.values() if len(group) > 1 for v in group):
        codes = np.nan_to_num(rows.draws(v).ravel(), nan=-1)
        same[number_by_appearance(codes).tobytes()].append(v)
    twins = [sorted(group, key=rows.names.__getitem__) for group in same.values() if len(group) > 1]
    if groups := sorted([rows.names[v] for v in group] for group in twins):
        message = (
            f"These categories differ only in their labels: {'; '.join(map(quoted, groups[:8]))}. "
            "The data cannot show to which of them an edge belongs."
        )
        involved = [name for group in groups for name in group]
        warnings.append(Notice(code="identical_categories", message=message, variables=involved))
    return twins
