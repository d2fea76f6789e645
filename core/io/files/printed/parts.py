"""The parts of a printed table: its heading, a row for each variable, statistics and notes."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from core.io.files.printed.lines import Entry, Line, Page

_NOTE = re.compile(
    r"(notes?|source|anmerkung(en)?)[.:]|(table|tab\.|tabelle) ?[A-Z]?[\dIVX]+\b|call:"
    r"|(correlation|covariance)s?( (matrix|of|among|between)\b.*)?:?$"
    r"|[*\u2020\u2021#>`\\]|.*\bp ?[<\u2264]|(?=.*--)[-=+|:_ ]+$|\[[^\]]*\d, ?\S+\]",
    re.IGNORECASE,
)
_SIZE = re.compile(r"\b(n|obs)s? ?[=:]", re.IGNORECASE)
# R prints further matrices below the correlations.
_END = re.compile(r"P|n|p-values?|Sample Size|Probability values.*")
# What SPSS, JASP and jamovi write beside a name, and the rows that they put between two names.
_MEASURE = re.compile(
    r"^(CORR|COV) |(Spearman|Kendall).s (rho|tau.b)|Pearson(.s r| Correlation)"
    r"|Correlation Coefficient|Korrelation nach Pearson"
)
_BETWEEN = re.compile(
    r"(?i:sig\..*|signifikanz.*|p.value|.*95% CI.*|sum of squares.*)|df|Covariance"
)
_STATISTICS = {
    "sd": r"s\.?d\.?|std\.?(dev\.?)?|stdev|\u03c3",
    "n": r"n|obs\.?|observations",
    "other": r"m|mw|means?|mdn|median|min(imum)?\.?|max(imum)?\.?|range|skew(ness)?|kurt(osis)?"
    r"|\u03b1|alpha|\u03c9|omega|reliability|cr|ave|vif|icc|s\.?e\.?|%|items",
}
_ABBREVIATIONS = {
    r"\b(std?|standard)\.? ?dev(iations?)?\b\.?": "SD",
    r"sample size": "N",
    r"cronbach\S* ": "",
}
_COLUMN_NUMBER = re.compile(r"[(\[]?,?(\d{1,3})\.?[)\]]?")
_ROW_NUMBER = re.compile(r"[(\[]?(\d{1,3})(?:,?[.):\]]+ ?| )(?!\d)")


@dataclass
class Parts:
    heading: Line | None = None
    # The heading's column numbers, if it has them in place of names.
    numbers: list[int] = field(default_factory=list)
    rows: list[Line] = field(default_factory=list)
    # By kind, from rows or columns beside the matrix.
    statistics: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    notes: list[Line] = field(default_factory=list)
    # Lines of numbers that are not used, such as p-values.
    skipped: list[Line] = field(default_factory=list)
    is_numbered: bool = False

    def heads(self, label: str) -> bool:
        """Whether the heading names it."""
        return bool(label and self.heading and f" {label} " in f" {self.heading.text} ")


def _abbreviated(text: str) -> str:
    for pattern, short in _ABBREVIATIONS.items():
        text = re.sub(pattern, short, text, flags=re.IGNORECASE)
    return text


def statistics_in(text: str) -> list[str]:
    """The kinds that a heading such as "M (SD)" names; none unless it names nothing else."""
    words = re.findall(r"[^\s()\xb1]+", _abbreviated(text))
    kinds = [
        kind
        for word in words
        for kind, pattern in _STATISTICS.items()
        if re.fullmatch(pattern, word, re.IGNORECASE)
    ]
    return kinds if len(kinds) == len(words) else []


def find_parts(page: Page) -> Parts:
    parts, body = Parts(), list[Line]()
    for index, line in enumerate(page.lines):
        has_begun = any(earlier.entries for earlier in body)
        if has_begun and _END.fullmatch(line.text):
            parts.notes += page.lines[index:]
            break
        if _is_note(line, has_begun):
            parts.notes.append(line)
        elif (numbers := _column_numbers(line)) and not has_begun and not parts.numbers:
            parts.notes += body
            parts.heading, parts.numbers, body = line, numbers, []
        elif numbers and parts.numbers and numbers[0] == parts.numbers[-1] + 1:
            parts.numbers += numbers
            body.append(line._replace(label="", entries=[]))
        else:
            body.append(line._replace(label=" ".join(_MEASURE.sub("", line.label).split())))
    if not parts.heading:
        body = _after_heading(body, parts)
    if page.delimiter == " ":
        body = _with_numbers_in_labels(body, parts)
    _gather_rows(body, parts)
    _take_statistics(parts, is_aligned=page.delimiter != " ")
    _take_row_numbers(parts)
    return parts


def _is_note(line: Line, has_begun: bool) -> bool:
    """A lone whole number above the table is its sample size."""
    is_size = len(line.entries) == 1 and not line.label and line.entries[0].value > 3
    if is_size and line.entries[0].is_whole and not has_begun:
        return True
    is_row = len(line.entries) > 1 or (line.entries and _ROW_NUMBER.match(line.label))
    return bool(_NOTE.match(line.text) or (_SIZE.search(line.text) and not is_row))


def _column_numbers(line: Line) -> list[int]:
    """A heading's 1, 2, 3, ..."""
    # A corner cell of several words may hold numbers of its own.
    cells = line.cells[1:] if " " in line.cells[0] else line.cells
    found = [_COLUMN_NUMBER.fullmatch(word) for word in " ".join(cells).split()]
    numbers = [int(number[1]) for number in found if number]
    counts_up = len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))
    return numbers if counts_up and not line.has_fraction else []


def _after_heading(body: list[Line], parts: Parts) -> list[Line]:
    """Names head the table. Below them, the first variable's row may be empty."""
    start = next((i for i, line in enumerate(body) if line.entries or line.has_fraction), 0)
    if start > 1:
        last = body[start - 1].text
        start -= bool(_ROW_NUMBER.match(last) or f" {last} " in f" {body[start - 2].text} ")
    if start and not _ROW_NUMBER.match(body[start - 1].text):
        labels = {line.label for line in body if line.entries}
        # A wide table's later headings name the rest.
        more = [
            cell
            for line in body[start:]
            if not line.entries and labels.issuperset(filter(None, line.cells))
            for cell in line.cells
        ]
        parts.heading = body[start - 1]._replace(cells=body[start - 1].cells + more)
        parts.notes += body[: start - 1]
        return body[start:]
    return body


def _with_numbers_in_labels(body: list[Line], parts: Parts) -> list[Line]:
    """Between spaces, the 2 of "Wave 2" looks like the row's first entry."""
    rows = [line for line in body if line.label and line.entries]
    times = Counter(_ROW_NUMBER.sub("", line.label, 1) for line in rows)
    firsts = [line.entries[0].value for line in rows if line.entries[0].is_whole]

    def owns_number(line: Line) -> bool:
        first, *rest = line.entries
        if not first.is_whole or not first.value or statistics_in(line.label):
            return False
        if parts.heads(line.label):
            return parts.heads(f"{line.label} {first.text}")
        if times[_ROW_NUMBER.sub("", line.label, 1)] > 1:
            return True
        if first.value > 1:
            return sum(value > 1 for value in firsts) <= len(rows) / 2
        # A 1 may begin the first row, or every row of an upper triangle, as the diagonal.
        is_diagonal = line is rows[0] and not (len(rest) == 1 and rest[0].marks_diagonal)
        return bool(rest and rest[0].value == 1) or (
            len(firsts) <= len(rows) / 2 and not is_diagonal
        )

    return [
        line._replace(label=f"{line.label} {line.entries[0].text}", entries=line.entries[1:])
        if line.label and line.entries and owns_number(line)
        else line
        for line in body
    ]


def _gather_rows(body: list[Line], parts: Parts) -> None:
    """A wide table goes on below a second heading, with the same labels again."""
    rows, earlier = parts.rows, dict[str, int]()
    is_labelled = sum(bool(line.label and line.entries) for line in body) > 1
    for index, line in enumerate(body):
        is_numbered = _ROW_NUMBER.match(line.label)
        is_between = _BETWEEN.fullmatch(line.label) and not parts.heads(line.label)
        kinds = statistics_in(re.sub(r"^N \S+$", "N", line.label))
        if line.entries and len(kinds) == 1 and not parts.heads(line.label):
            parts.statistics[kinds[0]] += [entry.value for entry in line.entries]
        elif is_between or (is_labelled and not line.label and line.entries):
            parts.skipped.append(line)
        elif line.label in earlier and line.entries:
            row = rows[earlier[line.label]]
            rows[earlier[line.label]] = row._replace(entries=row.entries + line.entries)
        elif (
            line.entries and not is_numbered and rows and _is_unfinished(rows[-1], body[index - 1])
        ):
            rows[-1] = line._replace(label=f"{rows[-1].label} {line.label}")
        elif line.entries or line.has_fraction or is_numbered or _is_empty_row(body, index, parts):
            rows.append(line)
        else:
            parts.notes.append(line)
            earlier = {row.label: place for place, row in enumerate(rows) if row.label}


def _is_unfinished(row: Line, above: Line) -> bool:
    """A numbered label that runs on in the next line."""
    return row is above and not row.entries and bool(_ROW_NUMBER.match(row.label))


def _is_empty_row(body: list[Line], index: int, parts: Parts) -> bool:
    """A triangle without its diagonal begins or ends with a bare label."""
    if not parts.numbers:
        is_new = all(line.label != body[index].label for line in body if line.entries)
        return is_new and parts.heads(body[index].label) and index in (0, len(body) - 1)
    beside = parts.rows[-1] if parts.rows else body[min(index + 1, len(body) - 1)]
    is_tip = len(beside.entries) == 1 and not beside.entries[0].marks_diagonal
    is_end = len(parts.rows) == 0 or len(parts.rows) == parts.numbers[-1] - 1
    return is_tip and is_end


def _take_statistics(parts: Parts, is_aligned: bool) -> None:
    """Move the columns headed M, SD and the like out of the rows."""
    labels = {row.label for row in parts.rows}
    if not parts.heading or labels == {""}:
        return
    names = {_ROW_NUMBER.sub("", label, 1) for label in labels} if not parts.numbers else set()
    cells = parts.heading.cells
    if not is_aligned:
        cells = _abbreviated(parts.heading.text).split()
    kinds = {i: own for i, c in enumerate(cells) if c not in names and (own := statistics_in(c))}
    is_aligned &= all(len(row.cells) <= len(cells) for row in parts.rows)
    if is_aligned and parts.numbers:
        # Beside numbered columns, any column with a name is no part of the matrix.
        filled = {entry.cell for row in parts.rows for entry in row.entries}
        named = [i for i in filled if cells[i][:1].isalpha() and not cells[i][-1].isdigit()]
        kinds = dict(sorted(({i: ["other"] for i in named} | kinds).items()))
    if not kinds:
        return
    last = max((i for i, cell in enumerate(cells) if cell and i not in kinds), default=0)
    before = [kind for i in kinds if i < last for kind in kinds[i]]
    after = [kind for i in kinds if i > last for kind in kinds[i]]
    for place, row in enumerate(parts.rows):
        found: list[tuple[str, Entry]] = []
        if is_aligned:
            for i, own in kinds.items():
                found += zip(own, (entry for entry in row.entries if entry.cell == i), strict=False)
            rest = [entry for entry in row.entries if entry.cell not in kinds]
        else:
            end = max(len(row.entries) - len(after), 0)
            found += zip(
                before + after, row.entries[: len(before)] + row.entries[end:], strict=False
            )
            rest = row.entries[len(before) : end]
        for kind, entry in found:
            parts.statistics[kind].append(entry.value)
        parts.rows[place] = row._replace(entries=rest)
    kept = [cell for i, cell in enumerate(cells) if i not in kinds]
    parts.heading = parts.heading._replace(cells=kept)


def _take_row_numbers(parts: Parts) -> None:
    """Strip "1." from the labels. A row that has only its number keeps that as its label."""
    rows = parts.rows
    if len(rows) > 1 and not any(row.label for row in rows) and all(row.entries for row in rows):
        firsts = [row.entries[0] for row in rows]
        start = int(firsts[0].value == 1)
        if [e.text.strip("()[]") for e in firsts] == [str(i + start) for i in range(len(rows))]:
            parts.rows = [
                row._replace(label=row.entries[0].text, entries=row.entries[1:]) for row in rows
            ]
        return
    found = [_ROW_NUMBER.match(row.label) for row in rows]
    if len(rows) > 1 and all(found):
        parts.is_numbered = True
        parts.rows = [
            row._replace(label=row.label[number.end() :] or f"V{number[1]}")
            for row, number in zip(rows, found, strict=True)
            if number
        ]
