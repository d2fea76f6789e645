"""What the clock and the series alone explain: each series' level, trends and cycles.

Variables that share these look related. A pattern that any variable shows is fitted to them all,
since taking the same terms out of every variable leaves their linear relations as they were.
"""

import math
from itertools import pairwise

import numpy as np

from core.data.prepare.time.cycles import strongest_period
from core.data.prepare.time.levels import SHORTEST, group_means, series_levels
from core.data.prepare.time.steps import Steps
from core.runtime.arrays import Floats, Ints

_MOST_DEGREE = 12
_MOST_HARMONICS = 12
_MOST_CYCLES = 6
# The degree of the change in a cycle's size.
_MOST_SWELL = 3
# A pattern must explain more than a series' own last steps do.
_OWN_LAGS = 3
_ROWS_FOR_TERM, _ROWS_FOR_PHASE = 8, 3
# A series this long is also given trends and cycles of its own.
_LONG_SERIES = 100
# The chance of taking out a pattern that is not there, which only costs a little power.
_ALPHA = 1e-3
_LEAST_FREEDOM = 0.3
# A series wanders if, in its whole length, it could return to its level no more often than a
# random walk seems to (Dickey and Fuller, 1979): so many times, and so many more for each term.
_RETURNS, _RETURNS_FOR_TERM = 14, 5
# Between two such series, a chance z has about this variance.
_WANDERING_VARIANCE = 1.8


class Baselines:
    """Takes the patterns out of (variables, rows) that have no missing cell."""

    def __init__(self, values: Floats, steps: Steps, contexts: Ints | None) -> None:
        self.left: Floats = values - values.mean(axis=1, keepdims=True)
        # In words, each with the variables that showed it.
        self.patterns: dict[str, set[int]] = {}
        # The degrees of freedom that they took.
        self._spent = 0
        self._steps, self._contexts = steps, contexts
        # The trends and waves that were fitted, each with the first of the rows that it covers.
        self._terms: list[tuple[int, Floats]] = []
        # Likewise each row's phase, for the cycles that were followed step by step.
        self._groups: list[tuple[int, Ints]] = []
        # What differs between contexts is not the clock's doing, so it is fitted but left in.
        codes = np.zeros(len(steps.rows), np.int64) if contexts is None else contexts
        self._kept = (np.unique(codes)[:, None] == codes).astype(np.float64)
        lags = _OWN_LAGS
        while lags and np.mean(steps.history >= lags) < 0.6:
            lags -= 1
        self._lags, self._usable = lags, steps.history[lags:] >= lags

    def remove_levels(self) -> bool:
        """Whether there are several series, long enough to have levels."""
        series = self._steps.series
        if not 1 < series[-1] + 1 <= len(series) / SHORTEST:
            return False
        self.patterns["each series' own level"] = set()
        self.left = self.left - series_levels(self._within(), self._steps)[:, series]
        self._spent += int(series[-1])
        return True

    def remove_clock(self) -> None:
        steps = self._steps
        self._remove_trend_and_cycles()
        bounds = np.flatnonzero(np.diff(steps.series, prepend=-1, append=-1))
        for start, end in pairwise(bounds.tolist() if len(bounds) > 2 else []):
            if end - start >= _LONG_SERIES:
                part = slice(start, end)
                contexts = None if self._contexts is None else self._contexts[part]
                own = Baselines(self.left[:, part], steps.part(part), contexts)
                own._remove_trend_and_cycles()
                self.left[:, part] = own.left + self.left[:, part].mean(axis=1, keepdims=True)
                self._spent += own._spent
                self._terms += [(start, terms) for _, terms in own._terms]
                self._groups += [(start, groups) for _, groups in own._groups]
                for pattern, shown in own.patterns.items():
                    self.patterns.setdefault(pattern, set()).update(shown)

    def freedom(self) -> float:
        """The share of the rows that tests may count on."""
        filters = np.linalg.inv(self._windows(self._within())[1])[:, 0]
        returns = self._usable.sum() * filters.sum(axis=1) / filters[:, 0]
        terms = sum(min(len(terms), _MOST_DEGREE) for _, terms in self._terms)
        wandering = np.mean(returns < _RETURNS + _RETURNS_FOR_TERM * terms)
        share = max(1 - self._spent / len(self._steps.rows), _LEAST_FREEDOM)
        return float(share / (1 + (_WANDERING_VARIANCE - 1) * wandering))

    def level_inflation(self) -> float:
        """How many times noisier a context's level is for being told from the fitted terms."""
        contrasts = self._kept - self._kept.mean(axis=1, keepdims=True)
        whole = np.vecdot(contrasts, contrasts)
        for start, terms in self._terms:
            part = slice(start, start + terms.shape[1])
            explained = _explained(contrasts[:, part], terms, np.ones_like(terms[:1]))
            contrasts[:, part] -= explained - explained.mean(axis=1, keepdims=True)
        left = np.vecdot(contrasts, contrasts) + 1e-9
        return float(np.max(whole / left, initial=1.0))

    @property
    def has_terms(self) -> bool:
        return bool(self._terms or self._groups)

    def remnants(self, values: Floats, ends: Ints) -> Floats:
        """What the fitted terms still explain of `values`, which are read from the windows' `ends`.

        A fit to whole series is not quite the fit to each lag's stretch of them. Where a series
        wanders far, the difference is large beside its steps, and is shared.
        """
        remnants = np.zeros_like(values)
        for start, terms in self._terms:
            part = slice(*np.searchsorted(ends, [start, start + terms.shape[1]]))
            own = terms[:, ends[part] - start]
            remnants[:, part] += _explained(
                values[:, part] - remnants[:, part], own, self._kept[:, ends[part]]
            )
        for start, groups in self._groups:
            part = slice(*np.searchsorted(ends, [start, start + len(groups)]))
            if len(phases := groups[ends[part] - start]):
                within = _less_means(values[:, part] - remnants[:, part], self._kept[:, ends[part]])
                remnants[:, part] += group_means(within, phases)[:, phases]
        return remnants

    def _remove_trend_and_cycles(self) -> None:
        clock, span = self._steps.clock, self._steps.clock.max()
        if span < 2:
            return
        trend = np.polynomial.legendre.legvander(2 * clock / span - 1, _MOST_DEGREE).T[1:]
        # Every fit is joint with the earlier ones, whose terms it would otherwise disturb.
        fitted = self._remove_terms("a trend", trend, trend[:0])
        periods = [period for period in self._steps.periods if 2 <= period <= span / 1.5]
        for _ in range(len(periods) + _MOST_CYCLES):
            is_calendar = bool(periods)
            period = periods.pop(0) if periods else strongest_period(self._within(), clock)
            if period is None:
                break
            pattern, before = f"a cycle of {period:.4g} steps", len(fitted)
            harmonics = np.arange(1, min(period / 2 + 1e-6, _MOST_HARMONICS + 0.5))
            angles = np.outer(harmonics, clock * (2 * np.pi / period))
            waves = np.stack((np.cos(angles), np.sin(angles)), axis=1).reshape(-1, len(clock))
            fitted = self._remove_terms(pattern, waves, fitted)
            # A cycle may grow and shrink, as it does when it is a share of a growing total.
            for swell in trend[:_MOST_SWELL, None] * fitted[before:]:
                if len(fitted) == len(fitted := self._remove_terms(pattern, swell, fitted)):
                    break
            # Office hours and nightly jobs have edges that no few waves follow.
            is_sharp = self._remove_means(pattern, self._phases(period))
            if len(fitted) > before:
                fitted = self._remove_terms("a trend", trend, fitted)
            elif not (is_calendar or is_sharp):
                break
        self._spent += len(fitted)
        self._terms += [(0, fitted)] if len(fitted) else []

    def _phases(self, period: float) -> Ints:
        """Each row's part of the cycle, in parts as short as the rows allow."""
        clock, whole = self._steps.clock, round(period)
        most = max(len(clock) // _ROWS_FOR_PHASE, 1)
        parts = max(d for d in range(1, min(whole, most) + 1) if whole % d == 0)
        return ((clock + 0.5) % period * (parts / period)).astype(np.int64)

    def _within(self) -> Floats:
        """What is left, less each context's mean."""
        return self.left if len(self._kept) == 1 else _less_means(self.left, self._kept)

    def _windows(self, values: Floats) -> tuple[list[Floats], Floats]:
        """Each variable at lag 0, 1, ..., and (variables, lags, lags) of their products."""
        n, lags = values.shape[1], self._lags
        windows = [values[:, lags - k : n - k] for k in range(lags + 1)]
        if not self._usable.all():
            windows = [window * self._usable for window in windows]
        products = np.array([[np.vecdot(a, b) for a in windows] for b in windows]).T
        return windows, products + (1e-10 * products[:, :1, :1] + 1e-200) * np.eye(lags + 1)

    def _remove_terms(self, pattern: str, terms: Floats, fitted: Floats) -> Floats:
        """Take out as many of the first `terms` as some variable needs. Returns all so far."""
        from scipy.special import chdtri

        m, known = int(self._usable.sum()), np.vstack((self._kept, fitted))
        if not len(terms := terms[: max(m // _ROWS_FOR_TERM - len(fitted), 0)]):
            return fitted
        basis = _orthonormal(np.vstack((known, terms))[:, self._lags :] * self._usable)
        windows, products = self._windows(self.left)
        loadings = np.array([window @ basis.T for window in windows]).transpose(2, 1, 0)
        explained = np.cumsum(loadings[..., None] * loadings[..., None, :], axis=0)
        precision = np.abs(np.linalg.inv(products - explained[len(known) - 1 :])[..., 0, 0])
        sizes = np.arange(len(terms) + 1)[:, None]
        gains = (m - len(known) - self._lags - sizes) * np.log(precision / precision[0])
        shown = (gains[1:] > chdtri(sizes[1:], _ALPHA / gains[1:].size)).any(axis=0)
        if not shown.any():
            return fitted
        self.patterns.setdefault(pattern, set()).update(np.flatnonzero(shown).tolist())
        # A term too many costs little, and one too few leaves a shared remnant.
        size = max(int((gains - 3 * sizes)[:, shown].argmax(axis=0).max()), 1)
        fitted = np.vstack((fitted, terms[:size]))
        self.left = self.left - _explained(self.left, fitted, self._kept)
        self.left -= self.left.mean(axis=1, keepdims=True)
        return fitted

    def _remove_means(self, pattern: str, groups: Ints) -> bool:
        """Take out the groups' means, if they differ in what a series' own past leaves over."""
        from scipy.special import fdtri

        within, usable = self._within(), self._usable
        counts = np.bincount(groups[self._lags :][usable])
        between = np.count_nonzero(counts) - 1
        if between < 1 or (freedom := counts.sum() - between - 1) < between:
            return False
        windows, products = self._windows(within)
        weights = np.linalg.inv(products)[:, 0] * products[:, :1, 0]
        errors = sum(weights[:, k, None] * window for k, window in enumerate(windows))
        errors = np.asarray(errors)[:, usable]
        errors -= errors.mean(axis=1, keepdims=True)
        explained = group_means(errors, groups[self._lags :][usable]) ** 2 @ counts
        left = np.vecdot(errors, errors) - explained
        shown = explained / between > left / freedom * fdtri(
            between, freedom, 1 - _ALPHA / len(left)
        )
        if shown.any():
            self.patterns.setdefault(pattern, set()).update(np.flatnonzero(shown).tolist())
            self.left = self.left - group_means(within, groups)[:, groups]
            self._spent += int(between)
            self._groups.append((0, groups))
        return bool(shown.any())


def _less_means(values: Floats, indicators: Floats) -> Floats:
    return np.asarray(values - values @ indicators.T / indicators.sum(axis=1).clip(1) @ indicators)


def _explained(values: Floats, terms: Floats, kept: Floats) -> Floats:
    """The part of the `terms` in a fit that has the `kept` ones too."""
    design = np.vstack((terms, kept))
    inverse = np.linalg.pinv(design @ design.T, 1e-12, hermitian=True)
    return np.asarray(values @ design.T @ inverse[:, : len(terms)] @ terms)


def _orthonormal(terms: Floats) -> Floats:
    """Gram and Schmidt's basis, with zeros for a term that the earlier ones span."""
    products = terms @ terms.T
    jitter = 1e-9 * math.sqrt(products.diagonal().max() * terms.shape[1])
    lower = np.linalg.cholesky(products + jitter * np.eye(len(terms)))
    basis: Floats = np.linalg.inv(lower) @ terms
    return basis
