"""F tests of one context against the others, in one regression."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from core.data.moments.whitening import whitening
from core.data.rows import Rows
from core.models.discovery import Aspect
from core.runtime.arrays import Floats, Ints
from core.stats.invariance.regressors import Strata, pseudo_inverse, residuals


class Difference(NamedTuple):
    # Minus the logarithm of the p-value, which allows for all the comparisons made.
    evidence: float
    context: int
    aspect: Aspect


class Groups(NamedTuple):
    rows: Rows
    at: Ints
    strata: Strata
    # The regressors, centred within contexts.
    centred: Floats


class Fit:
    """One regression, as sums over each context's rows."""

    def __init__(
        self,
        groups: Groups,
        target: Floats,
        columns: Floats,
        tested: int,
        aspects: tuple[Aspect, ...],
    ) -> None:
        self._groups, self._target, self._columns = groups, target, columns
        self._tested, self.aspects = tested, aspects[: 1 + (tested > 1)]
        self._inflations: dict[tuple[int, int], tuple[float, float]] = {}
        count = len(groups.rows.levels[len(groups.rows.names) - 1])
        self._sizes = np.bincount(groups.strata.contexts, minlength=count)
        rooted = np.vstack((columns, target)) * np.sqrt(groups.strata.weights)
        parts = np.split(rooted, np.cumsum(self._sizes)[:-1], axis=1)
        self._products = np.array([part @ part.T for part in parts])

    def differences(self, listed: Ints, least: float) -> Iterable[Difference]:
        """Evidence that cannot exceed `least` is given as 0."""
        listed = listed[self._sizes[listed] > 0]
        if len(listed) < 2:
            return
        own, tested = self._products[listed], self._tested
        total = own.sum(axis=0)
        inverse = pseudo_inverse(total[:-1, :-1], self._sizes[listed].sum())
        # Each context's tested columns and the target, net of the columns that all share.
        shared = own[:, :tested, :-1] @ inverse
        scores = own[:, :tested, -1] - shared @ total[:-1, -1]
        variances = own[:, :tested, :tested] - shared @ own[:, :-1, :tested]
        left = total[-1, -1] - total[-1, :-1] @ inverse @ total[:-1, -1]
        spare = self._sizes[listed].sum() - len(inverse)
        before, rank = np.zeros((2, len(listed)))
        for aspect, width in zip(self.aspects, (1, tested), strict=False):
            roots, vectors = np.linalg.eigh(variances[:, :width, :width])
            is_real = roots > 1e-7 * own[:, :1, 0]
            turned = (scores[:, None, :width] @ vectors)[:, 0]
            explained = np.sum(is_real * turned**2 / np.where(is_real, roots, 1), axis=1)
            count, freedom = is_real.sum(axis=1) - rank, spare - is_real.sum(axis=1)
            noise = np.maximum(left - explained, 1e-9 * total[-1, -1] + 1e-300) / freedom.clip(1)
            ratios = (explained - before).clip(0) / count.clip(1) / noise
            clearest = self._clearest(listed, ratios, count, freedom, width, least)
            yield clearest._replace(aspect=aspect)
            before, rank = explained, rank + count

    def _clearest(
        self,
        listed: Ints,
        ratios: Floats,
        counts: Floats,
        freedom: Floats,
        width: int,
        least: float,
    ) -> Difference:
        """Inflation only lowers the evidence, so most contexts need not have theirs worked out."""
        bounds = np.array(list(map(_evidence, ratios, counts, freedom)))
        # Of two contexts, it is the smaller that is said to differ, or else the later.
        smallest = len(listed) - 1 - int(self._sizes[listed][::-1].argmin())
        best = Difference(0.0, int(listed[smallest]), "level")
        for i in np.argsort(-bounds) if len(listed) > 2 else [smallest]:
            if bounds[i] <= max(best.evidence, least):
                break
            if (key := (int(listed[i]), width)) not in self._inflations:
                self._inflations[key] = self._inflation(*key)
            inflation, most = self._inflations[key]
            if width == 1 and self.aspects[0] == "level" and (givens := self._groups.rows.givens):
                assert givens.contexts
                inflation *= givens.contexts.level_inflation
            evidence = _evidence(ratios[i] / inflation, counts[i], min(freedom[i], most))
            best = max(best, Difference(evidence, key[0], "level"))
        return best

    def _inflation(self, context: int, width: int) -> tuple[float, float]:
        """The statistic's variance over the textbook's, and its own degrees of freedom."""
        rows, at, strata, centred = self._groups
        inside, weights = strata.contexts == context, strata.weights
        tested = self._columns[1:width] if width > 1 else self._columns[:1]
        known = np.vstack((self._columns, inside)) if width > 1 else self._columns
        contrasts = residuals(tested * inside, known, weights)
        widest = np.vstack((centred, strata.centred(contrasts)))
        errors = residuals(strata.centred(self._target), widest, weights)
        contrasts = whitening((contrasts * weights) @ contrasts.T, 1e-7 * inside.sum()) @ contrasts
        terms = contrasts * errors * weights
        textbook = len(terms) * float(errors**2 @ weights) / len(at) + 1e-300
        if rows.replicates:
            factors = rows.replicates.weights[:, at] / rows.row_weights[at] - 1
            variance = np.sum((terms @ factors.T) ** 2 @ rows.replicates.coefficients)
            return max(variance / textbook, 1.0), rows.replicates.degrees_of_freedom
        if design := rows.design:
            clusters = design.clusters[at]
            totals = np.array([np.bincount(clusters, t, design.n_clusters) for t in terms], float)
            variance = np.sum(design.deviations(totals.reshape(-1, design.n_clusters)) ** 2)
            fewest = min(len(np.unique(clusters[side])) for side in (inside, ~inside))
            variance *= fewest / max(fewest - 1, 1)
            return max(float(variance / textbook), 1.0), min(design.degrees_of_freedom, fewest - 1)
        inflation = max(float(np.sum(terms**2) / textbook), 1.0)
        memory = float(np.sum(terms[:, 1:] * terms[:, :-1]) / (np.sum(terms**2) + 1e-300))
        own = errors[1:] @ errors[:-1] / (errors @ errors + 1e-300)
        if own > 3 / math.sqrt(len(at)):
            memory = min(max(float(own if width == 1 else memory), 0.0), 0.999)
            inflation *= (1 + memory) / (1 - memory)
            return inflation, max(len(at) * (1 - memory) / 2, 1.0)
        return inflation, math.inf


def _evidence(ratio: float, count: float, freedom: float) -> float:
    """Minus the logarithm of an F test's p-value. It keeps its order after that underflows."""
    from scipy.special import fdtrc

    if count < 1 or freedom < 1:
        return 0.0
    p_value = float(fdtrc(count, freedom, ratio))
    return -math.log(p_value) if p_value > 1e-300 else 700 + count * ratio / 2
