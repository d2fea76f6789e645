"""Searching several resamples in one call.

With few variables, most of a search's time is the Python around its kernels. So resamples are laid
side by side as unrelated groups of one wider sample, which a local search treats just as it would
each alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.data.moments.blocks import Blocks
from core.data.moments.matrix import Moments
from core.data.statistics import Statistics
from core.graph.named import edges_of
from core.runtime.arrays import Ints
from core.runtime.context import Context
from core.search.givens import space_of
from core.search.plan import Plan
from core.search.registry import SEARCHES

# Beyond so many variables in all, the tables of their pairs cost more than the calls saved.
_MOST_VARIABLES = 200
# With more cells, drawing a resample takes far longer than any call.
_MOST_CELLS = 10**6


class Together:
    def __init__(self, plan: Plan) -> None:
        assert plan.sample
        statistics, rows, p = plan.sample.statistics, plan.sample.rows, len(plan.space.names)
        may_join = (
            SEARCHES[plan.method.name].is_local
            and not (plan.knowledge or plan.space.givens or dict(plan.method).get("orient"))
            and isinstance(statistics, Moments)
            and statistics.suits_plain_test
            and (rows is None or rows.n * p <= _MOST_CELLS)
        )
        self._plan, self._p = plan, p
        # How many resamples are best searched at once.
        self.size = max(_MOST_VARIABLES // p, 1) if may_join else 1

    def edges(self, resamples: Sequence[Statistics], context: Context) -> list[Ints]:
        """The edge list of each of at most `size` resamples."""
        plain = [each for each in resamples if isinstance(each, Moments)]
        if len(plain) < 2 or len({each.n_eff for each in plain}) > 1:
            return [edges_of(self._plan.search(each, context).graph) for each in resamples]
        edges = edges_of(self._wide.search(self._side_by_side(plain), context).graph)
        ends = (edges[:, 0] // self._p).searchsorted(np.arange(len(plain)), "right")
        edges[:, :2] %= self._p
        return np.split(edges, ends)[:-1]

    @cached_property
    def _wide(self) -> Plan:
        """Within each group, the names keep their order."""
        names = [f"{group} {name}" for group in range(self.size) for name in self._plan.space.names]
        space, groups = space_of(names, None, None), np.arange(len(names)) // self._p
        space.constraints.allowed[groups[:, None] != groups] = False
        return replace(self._plan, space=space)

    def _side_by_side(self, resamples: list[Moments]) -> Moments:
        """In any groups that are left over, nothing is correlated."""
        p, width = self._p, self.size * self._p
        correlation, scale = np.eye(width), np.ones(width)
        for start, each in zip(range(0, width, p), resamples, strict=False):
            own = slice(start, start + p)
            correlation[own, own], scale[own] = each.correlation, each.scale
        n = resamples[0].n_eff
        return Moments(correlation, scale, Blocks.plain(width), n, n)
