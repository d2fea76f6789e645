"""Cells that hold numbers and words, settled into columns of one kind each."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.data.narrow import Values, narrowed
from core.data.table import Column, Table, spelled
from core.io.dates import microseconds_of
from core.io.spelling import Spelling, is_date, is_no_number, parse_number, tidy
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.limits import Limits

# Whole numbers from here on are not all floats, so they stay words until their column is known.
EXACT_WHOLE_NUMBERS = 2**53

# A column of nothing but (1), (2), ... holds labels, not an accountant's losses.
_NUMBERED = re.compile(r"\(\d\d?\)")
_BOOLEANS = {"false": 0.0, "true": 1.0}
# A few hundred of a column's words tell names from numbers, without reading a million names.
_SAMPLED_WORDS = 300
# Beside this few whole numbers, a word that recurs is one more level: 1, 2, 3, "4+".
_FEW_NUMBERS = 12
# This many different words are no slips, but codes of which some happen to be all digits.
_MANY_WORDS = 20
_MOST_STRAYS = 1000
_MOST_SORTED = 10_000


class Vocabulary(dict[str, int]):
    """Numbers each word as it is first met."""

    def number(self, words: Iterable[str]) -> list[int]:
        return [self.setdefault(word, len(self)) for word in words]


@dataclass(frozen=True)
class Cells:
    """A grid as it was read, with one row of each array for each column."""

    names: list[str]
    # A number, NaN for an empty cell or, where `is_word`, a position in `words`.
    values: Values
    is_word: Bools
    words: Sequence[str]
    # Says where a row is, in terms that the user can find.
    locate: Callable[[int], str]
    # By name, the columns without words of which the file itself says more.
    declared: dict[str, Column] = field(default_factory=dict)


def table_from_cells(cells: Cells, spelling: Spelling, limits: Limits) -> Table:
    """Replace every word by a number or a code, in place. The table takes over the array."""
    missing_numbers = spelling.missing_numbers()
    columns = []
    for index, is_word in enumerate(cells.is_word):
        for word, number in missing_numbers.items():
            if (found := (cells.values[index] == number) & ~is_word).any():
                cells.values[index] = np.where(found, np.nan, cells.values[index])
                spelling.seen.add(word)
        name = cells.names[index]
        column = cells.declared.get(name) or Column(name)
        if is_word.any():
            wordy = _WordyColumn(cells, index, spelling)
            column, cells.values[index] = wordy.settle(), wordy.values
            if len(column.labels) > limits.max_levels and not column.codes:
                column = column._replace(labels=())
        columns.append(column)
    return Table(tuple(columns), narrowed(cells.values))


def _renumber(positions: Ints) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse, without a sort where the range is small."""
    if positions.max() > 8 * len(positions):
        return np.unique(positions, return_inverse=True)
    is_used = np.bincount(positions) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[positions]


class _WordyColumn:
    """A column in which some cells are not plain numbers."""

    def __init__(self, cells: Cells, index: int, spelling: Spelling) -> None:
        self.name, self.values = cells.names[index], cells.values[index]
        self.locate, self.spelling = cells.locate, spelling
        is_word = cells.is_word[index]
        self.word_rows = np.flatnonzero(is_word)
        self.number_rows = np.flatnonzero(~is_word & ~np.isnan(self.values))
        positions = self.values[self.word_rows].astype(np.int64)
        # The cell in word_rows[i] holds words[word_of[i]].
        distinct, self.word_of = _renumber(positions)
        self.words = [tidy(cells.words[position]) for position in distinct.tolist()]

    def settle(self) -> Column:
        present = [word for word in self.words if word not in self.spelling.missing]
        sample = present[:: len(present) // _SAMPLED_WORDS + 1]
        meant = [word for word in sample if not is_no_number(word)]
        if not len(self.number_rows) and meant:
            if all(word.lower() in _BOOLEANS for word in meant) and sample == present:
                self._fill([_BOOLEANS.get(word.lower(), np.nan) for word in self.words])
                return Column(self.name, "boolean")
            if sum(map(is_date, meant)) > len(meant) / 2:
                self._read_dates()
                return Column(self.name, "date")
        unread = sum(self._number(word) is None for word in meant)
        is_text = sample != present and unread > max(_MANY_WORDS, len(self.number_rows))
        numbers = None if is_text else self._read_numbers()
        return numbers or Column(self.name, "text", self._code())

    def _read_dates(self) -> None:
        """A column in which some word is no date is only coded."""
        dates = [w for w in self.words if w not in self.spelling.missing and not is_no_number(w)]
        if (moments := microseconds_of(dates)) is None:
            self._code()
        else:
            moment = dict(zip(dates, moments.tolist(), strict=True))
            self._fill([moment.get(word, np.nan) for word in self.words])

    def _number(self, word: str) -> float | None:
        if word in self.spelling.missing or is_no_number(word):
            return np.nan
        number = parse_number(word, self.spelling.decimal)
        if number is None and not self._has_fractions:
            # Columns pasted together from two sources may differ in their decimal mark.
            return parse_number(word, "," if self.spelling.decimal == "." else ".")
        return number

    def _read_numbers(self) -> Column | None:
        """Read the words as numbers, unless the column is text."""
        numbers = [self._number(word) for word in self.words]
        is_stray = np.array([number is None for number in numbers])
        read = np.array(numbers, np.float64)
        found = np.concatenate([self.values[self.number_rows], read[self.word_of]])
        found = found[~np.isnan(found)]
        present = set(self.words) - self.spelling.missing
        if is_stray.any():
            if not self._are_strays(found, is_stray):
                return None
        elif not len(found):
            # Nothing but marks such as "none" and "-": several are levels, and one is a gap.
            if len(present) > 1:
                return None
        elif self._loses_digits(read) or (
            not len(self.number_rows) and all(map(_NUMBERED.fullmatch, present))
        ):
            return None
        read[np.isin(read, list(self.spelling.missing_numbers().values()))] = np.nan
        column = self._with_strays(is_stray, np.abs(found[np.isfinite(found)]).max(initial=0))
        code = dict(zip(column.labels, column.codes, strict=True))
        self._fill([code.get(word, x) for word, x in zip(self.words, read.tolist(), strict=True)])
        return column

    def _with_strays(self, is_stray: Bools, largest: float) -> Column:
        """Each stray word gets a code beyond the numbers, so that a request can still name it."""
        places: dict[str, str] = {}
        cells = np.flatnonzero(is_stray[self.word_of])
        for cell in cells[np.sort(np.unique(self.word_of[cells], return_index=True)[1])]:
            word = self.words[self.word_of[cell]]
            places.setdefault(word, self.locate(int(self.word_rows[cell])))
        step = min(float(largest) // 1 + 1, 1e300)
        codes = tuple(step * (i + 2) for i in range(len(places)))
        return Column(self.name, "number", tuple(places), codes, tuple(places.values()))

    @cached_property
    def _has_fractions(self) -> bool:
        return bool((self.values[self.number_rows] % 1 > 0).any())

    def _loses_digits(self, read: Floats) -> bool:
        """Whether long identifiers that differ would become the same number."""
        long = [i for i in np.flatnonzero(read >= EXACT_WHOLE_NUMBERS) if self.words[i].isdigit()]
        return len({self.words[i] for i in long}) > len(set(read[long]))

    def _are_strays(self, numbers: Floats, is_stray: Bools) -> bool:
        """The rule that tells a numeric column with stray words from text with numeric labels."""
        n_cells, n_words = int(is_stray[self.word_of].sum()), int(is_stray.sum())
        distinct = np.unique(numbers)
        if n_words > _MOST_STRAYS or (len(numbers) <= n_cells and len(distinct) <= max(n_words, 5)):
            return False
        is_level = len(distinct) <= _FEW_NUMBERS and n_cells >= 3 * n_words
        are_codes = n_words >= _MANY_WORDS and n_cells >= len(numbers) / 10
        return not (np.array_equal(distinct, distinct.round()) and (is_level or are_codes))

    def _code(self) -> tuple[str, ...]:
        """Give each label a code. Returns the labels in that order."""
        numbers, number_of = np.unique(self.values[self.number_rows], return_inverse=True)
        digits = list(map(spelled, numbers.tolist()))
        code = Vocabulary()
        labels = [word for word in self.words + digits if word not in self.spelling.missing]
        # A million identifiers are not worth sorting.
        code.number(sorted(labels) if len(labels) <= _MOST_SORTED else labels)
        self._fill([code.get(word, np.nan) for word in self.words])
        codes = np.array([code.get(word, np.nan) for word in digits])
        self.values[self.number_rows] = codes[number_of]
        return tuple(code)

    def _fill(self, meanings: list[float]) -> None:
        values = np.array(meanings, np.float64)
        self.values[self.word_rows] = values[self.word_of]
        self.spelling.seen.update(self.words[i] for i in np.flatnonzero(np.isnan(values)))
