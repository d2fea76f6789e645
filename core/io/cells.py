"""Cells that hold numbers and words, settled into columns of one kind each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.table import Column, ColumnKind, Table
from core.io.dates import microseconds_of
from core.io.spelling import Spelling, is_date, is_no_number, parse_number, tidy
from core.models.errors import InvalidInput
from core.runtime.arrays import Bools, Floats, Ints
from core.runtime.limits import Limits

# Whole numbers from here on are not all floats, so they stay words until their column is known.
EXACT_WHOLE_NUMBERS = 2**53

_BOOLEANS = {"false": 0.0, "true": 1.0}
# A few hundred of a column's words tell names from numbers, without reading a million names.
_SAMPLED_WORDS = 300
# Beside this few whole numbers, a word that recurs is one more level: 1, 2, 3, "4+".
_FEW_NUMBERS = 5
# This many different words are no slips, but codes of which some happen to be all digits.
_MANY_WORDS = 20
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
    values: Floats
    is_word: Bools
    words: Sequence[str]
    # Says where a row is, in terms that the user can find.
    locate: Callable[[int], str]


def table_from_cells(cells: Cells, spelling: Spelling, limits: Limits) -> Table:
    """Replace every word by a number or a code, in place. The table takes over the array."""
    missing_numbers = spelling.missing_numbers()
    columns = []
    for index, (values, is_word) in enumerate(zip(cells.values, cells.is_word, strict=True)):
        for word, number in missing_numbers.items():
            if (found := (values == number) & ~is_word).any():
                values[found] = np.nan
                spelling.seen.add(word)
        column = Column(cells.names[index])
        if is_word.any():
            kind, labels = _WordyColumn(cells, index, spelling).settle()
            column = Column(column.name, kind, labels if len(labels) <= limits.max_levels else ())
        columns.append(column)
        if (infinite := np.isinf(values)).any():
            name, place = cells.names[index], cells.locate(int(infinite.argmax()))
            message = f"Column {name!r} is infinite in {place}. Correct the cell or leave it empty."
            raise InvalidInput("infinite_value", message, [name])
    return Table(tuple(columns), cells.values)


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

    def settle(self) -> tuple[ColumnKind, tuple[str, ...]]:
        present = [word for word in self.words if word not in self.spelling.missing]
        sample = present[:: len(present) // _SAMPLED_WORDS + 1]
        meant = [word for word in sample if not is_no_number(word)]
        if not len(self.number_rows) and meant:
            if all(word.lower() in _BOOLEANS for word in meant) and sample == present:
                self._fill([_BOOLEANS.get(word.lower(), np.nan) for word in self.words])
                return "boolean", ()
            if sum(map(is_date, meant)) > len(meant) / 2:
                self._read_dates()
                return "date", ()
        unread = sum(self._number(word) is None for word in meant)
        is_text = sample != present and unread > max(_MANY_WORDS, len(self.number_rows))
        if not is_text and self._read_numbers():
            return "number", ()
        return "text", self._code()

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

    def _read_numbers(self) -> bool:
        """Read the words as numbers, unless the column is text."""
        numbers = [self._number(word) for word in self.words]
        is_stray = np.array([number is None for number in numbers])
        read = np.array(numbers, np.float64)
        if is_stray.any() and np.isnan(read).all() and not len(self.number_rows):
            return False
        found = np.concatenate([self.values[self.number_rows], read[self.word_of]])
        found = found[~np.isnan(found)]
        if is_stray.any():
            self._refuse_if_numeric(found, is_stray)
            return False
        if not len(found):
            # Nothing but marks such as "none" and "-": several are levels, and one is a gap.
            if len(set(self.words) - self.spelling.missing) > 1:
                return False
        elif self._loses_digits(read):
            return False
        read[np.isin(read, list(self.spelling.missing_numbers().values()))] = np.nan
        self._fill(read.tolist())
        return True

    @cached_property
    def _has_fractions(self) -> bool:
        return bool((self.values[self.number_rows] % 1 > 0).any())

    def _loses_digits(self, read: Floats) -> bool:
        """Whether long identifiers that differ would become the same number."""
        long = [i for i in np.flatnonzero(read >= EXACT_WHOLE_NUMBERS) if self.words[i].isdigit()]
        return len({self.words[i] for i in long}) > len(set(read[long]))

    def _refuse_if_numeric(self, numbers: Floats, is_stray: Bools) -> None:
        """The rule that tells a numeric column with stray words from text with numeric labels."""
        strays = np.flatnonzero(is_stray[self.word_of])
        distinct = np.unique(numbers)
        n_words = int(is_stray.sum())
        if len(numbers) <= len(strays) and len(distinct) <= max(n_words, _FEW_NUMBERS):
            return
        if np.array_equal(distinct, distinct.round()):
            is_level = len(distinct) <= _FEW_NUMBERS and len(strays) >= 3 * n_words
            if is_level or (n_words >= _MANY_WORDS and len(strays) >= len(numbers) / 10):
                return
        word = self.words[self.word_of[strays[0]]]
        more = f" ({len(strays) - 1:,} more cells hold words too)" if len(strays) > 1 else ""
        message = (
            f"Column {self.name!r} holds numbers, but {self.locate(int(self.word_rows[strays[0]]))}"
            f" has {word[:60]!r}{more}. Correct the cell or leave it empty; for a file, "
            "`missing_values` can name the word."
        )
        raise InvalidInput("not_a_number", message, [self.name])

    def _code(self) -> tuple[str, ...]:
        """Give each label a code. Returns the labels in that order."""
        numbers, number_of = np.unique(self.values[self.number_rows], return_inverse=True)
        spelled = [repr(number).removesuffix(".0") for number in numbers.tolist()]
        code = Vocabulary()
        labels = [word for word in self.words + spelled if word not in self.spelling.missing]
        # A million identifiers are not worth sorting.
        code.number(sorted(labels) if len(labels) <= _MOST_SORTED else labels)
        self._fill([code.get(word, np.nan) for word in self.words])
        codes = np.array([code.get(word, np.nan) for word in spelled])
        self.values[self.number_rows] = codes[number_of]
        return tuple(code)

    def _fill(self, meanings: list[float]) -> None:
        values = np.array(meanings, np.float64)
        self.values[self.word_rows] = values[self.word_of]
        self.spelling.seen.update(self.words[i] for i in np.flatnonzero(np.isnan(values)))
