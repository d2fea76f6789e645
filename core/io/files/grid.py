"""Blocks of text cells, gathered into a data set.

A block is one long column of cells, so the cost does not depend on how wide the table is.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl

from core.data.narrow import Values, new_values, put_rows, rows_of
from core.io.cells import EXACT_WHOLE_NUMBERS, Cells, Vocabulary
from core.io.files.outline import Outline, is_remark
from core.models.datasets import DecimalMark
from core.models.errors import InvalidInput
from core.runtime.arrays import Bools, Bytes, Floats, Ints

# The first cells of a block, which show whether its texts are few.
_GLIMPSE = 2**13


class Block(NamedTuple):
    """Some rows of a text file or sheet."""

    # Every cell, row after row; or with `places`, what each cell's place there stands for.
    texts: pl.Series
    widths: Ints
    lines: Ints
    places: Bytes | None = None
    # The cells' numbers, if they are known already. A sheet's are more exact than their text.
    numbers: Floats | None = None

    def text(self, cell: int) -> str:
        return str(self.texts[int(cell if self.places is None else self.places[cell])])


def gather(
    blocks: Iterable[Block], outline: Outline, most_rows: int, decimal: DecimalMark, unit: str
) -> Cells:
    """`unit` is what the source calls a line."""
    values: Values = np.empty((outline.width, 0))
    is_word = np.zeros((outline.width, most_rows), np.bool_)
    lines = np.empty(most_rows, np.int64)
    vocabulary = Vocabulary()
    n_rows = 0
    for block in map(_with_places, _read_ahead(iter(blocks))):
        numbers, wordy = _read_cells(block, decimal, vocabulary)
        if block.places is not None:
            places = block.places.astype(np.intp)
            numbers, wordy = numbers.take(places), wordy.take(places)
        kept, positions = _rectangle(block, wordy | ~np.isnan(numbers), outline, unit)
        rows = slice(n_rows, n_rows + len(kept))
        if rows.stop > most_rows:
            raise InvalidInput("ragged_rows", "The triangle has more rows than there are names.")
        if positions is not None:
            numbers = np.append(numbers, np.nan)[positions]
            wordy = np.append(wordy, False)[positions]
        columns = numbers.reshape(-1, outline.width).T
        if not n_rows:
            values = new_values(columns, most_rows)
        put_rows(values, n_rows, columns)
        if wordy.any():
            is_word[:, rows] = wordy.reshape(-1, outline.width).T
        lines[rows] = block.lines[kept]
        n_rows += len(kept)

    if outline.is_triangle and n_rows != sum(map(bool, outline.header or [])):
        message = f"The triangle has {n_rows} rows, which is not one for each name."
        raise InvalidInput("incomplete_matrix", message)

    def locate(row: int) -> str:
        return f"{unit} {lines[row]} (data row {row + 1})"

    names = outline.header or [f"V{index + 1}" for index in range(outline.width)]
    values = rows_of(values, slice(n_rows))
    return Cells(names, values, is_word[:, :n_rows], list(vocabulary), locate)


def _read_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Split the next block on another core while this one's cells are read."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(lambda: next(blocks, None))
        while block := coming.result():
            coming = pool.submit(lambda: next(blocks, None))
            yield block


def _with_places(block: Block) -> Block:
    """Categories repeat a few texts, each of which need be read only once."""
    if block.places is not None or block.numbers is not None or len(block.texts) < 4 * _GLIMPSE:
        return block
    distinct = block.texts.head(_GLIMPSE).unique(maintain_order=True)
    if len(distinct) > 256:
        return block
    places = block.texts.cast(pl.Enum(distinct), strict=False).to_physical()
    if places.has_nulls():
        return block
    return block._replace(texts=distinct, places=places.cast(pl.UInt8).to_numpy())


def _plain_numbers(texts: pl.Series, decimal: DecimalMark) -> Floats:
    if decimal == ",":
        # Swapped, so that a thousands point is not read as a decimal one.
        texts = texts.str.replace_many([",", "."], [".", ","])
    return texts.cast(pl.Float64, strict=False).to_numpy(writable=True)


def _read_cells(block: Block, decimal: DecimalMark, vocabulary: Vocabulary) -> tuple[Floats, Bools]:
    """Each text's number, or else the position of its word."""
    numbers = _plain_numbers(block.texts, decimal) if block.numbers is None else block.numbers
    is_word = ~(np.abs(numbers) < EXACT_WHOLE_NUMBERS)
    if block.numbers is not None:
        is_word = np.isnan(numbers)
    if is_word.any():
        if block.numbers is None and (maybe := np.flatnonzero(numbers >= 10)).size:
            # Whether 1E2 is a number or a label, such as a room's, depends on its column.
            is_word[maybe] |= block.texts.gather(maybe).str.contains(r"^\d+[eE]\d+$").to_numpy()
        texts = block.texts.filter(is_word)
        filled = (texts != "").to_numpy()
        is_word[is_word] = filled
        numbers[is_word] = number_words(texts.filter(filled), vocabulary)
    return numbers, is_word


def number_words(texts: pl.Series, vocabulary: Vocabulary) -> Floats:
    """Each word's position in the vocabulary. Python sees only the distinct words."""
    distinct = texts.unique(maintain_order=True)
    positions = np.array(vocabulary.number(distinct.to_list()), np.float64)
    if len(distinct) == len(texts):
        return positions
    return np.take(positions, texts.cast(pl.Enum(distinct)).to_physical().to_numpy())


def _rectangle(
    block: Block, filled: Bools, outline: Outline, unit: str
) -> tuple[Ints, Ints | None]:
    """The rows that hold data, and where their cells are if not simply in order; -1 is a gap."""
    widths, width = block.widths, outline.width
    if (widths == width).all() and filled.reshape(-1, width).any(axis=1).all():
        return np.arange(len(widths)), None
    ends = np.cumsum(widths)
    starts = ends - widths
    before = np.concatenate([[0], np.cumsum(filled)])
    keep = before[ends] > before[starts]
    too_long = before[ends] > before[np.minimum(starts + width, ends)]
    too_short = keep & (widths < width) & (not outline.is_triangle)
    for row in np.flatnonzero(too_long | too_short).tolist():
        if not is_remark([block.text(starts[row])]):
            message = (
                f"{unit.capitalize()} {block.lines[row]} has too "
                f"{'many' if too_long[row] else 'few'} cells: {widths[row]}, where the table has "
                f"{width}. It begins {block.text(starts[row])[:40]!r}."
            )
            raise InvalidInput("ragged_rows", message)
        keep[row] = False
    kept = np.flatnonzero(keep)
    positions = starts[kept, None] + np.arange(width)
    return kept, np.where(positions < ends[kept, None], positions, -1).reshape(-1)
