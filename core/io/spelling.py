"""How people write numbers, dates and missing values."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from core.models.datasets import DecimalMark

# These are missing in any column of a text file or sheet.
_MISSING = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"})
_MISSING_MARKS = frozenset("?*.")
# These are missing only among numbers or booleans: "none" and "-" make good levels of a category.
_NO_NUMBER = re.compile(
    r"[-\u2013\u2014?*.]+|\.[a-z]|n\.?[ad]\.?|-?nan|none|nil|null|missing|\(blank\)"
    r"|#(div/0!|value!|ref!|num!|null!|name\?|nv)|#?n/a|<na>|\\n",
    re.IGNORECASE,
)

_DAY_AND_MONTH = r"(\d{1,2}[-. ]+)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m|z|utc|[-+]\d\d:?(\d\d)?)?"
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{4})|(19|20)\d\d-(0\d|1[012])"
    rf"|{_DAY_AND_MONTH}[-., ]+(\d\d?,? )?(\d\d|\d{{4}}))([T, ]+{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{thousands} '\u2019])(\d\d,)*\d{{3}}((?P=gap)\d{{3}})*"
    return re.compile(
        rf"(?P<sign>[-+]?)[$€£¥]? ?(?P<inner_sign>-?)(?=[{decimal}]?\d)(?P<whole>{grouped}|\d*)"
        rf"([{decimal}](?P<fraction>\d*))?"
        rf"(([eE]|[dD](?=[-+]\d\d))(?P<exponent>[-+]?\d+))? ?(?P<unit>[%$€£¥]?)",
        re.ASCII,
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_LONGEST_NUMBER = 400


def tidy(word: str) -> str:
    """The same text for all the ways to encode it, without the padding around it."""
    return unicodedata.normalize("NFC", word).strip().strip("\0\ufeff\u200b")


def parse_number(word: str, decimal: DecimalMark) -> float | None:
    """Read a number as a spreadsheet shows it: 1,234.5, (12), 12.50-, 5% or $3."""
    if len(word) > _LONGEST_NUMBER:
        return None
    word = unicodedata.normalize("NFKC", word).replace("\u2212", "-").strip()
    if word.lower().lstrip("+-") in ("inf", "infinity", "∞"):
        return float("-inf" if word.startswith("-") else "inf")
    if word.startswith("(") and word.endswith(")"):
        word = "-" + word[1:-1]
    elif word.endswith("-") and decimal in word:
        word = "-" + word[:-1]
    if not (found := _NUMBER[decimal].fullmatch(word)) or (found["sign"] and found["inner_sign"]):
        return None
    whole = re.sub(r"\D", "", found["whole"]) if found["gap"] else found["whole"]
    sign = found["sign"] or found["inner_sign"]
    number = float(f"{sign}0{whole}.{found['fraction'] or 0}e{found['exponent'] or 0}")
    return number / 100 if found["unit"] == "%" else number


def is_number(word: str) -> bool:
    """Whether it is a number under either decimal mark."""
    return parse_number(word, ".") is not None or parse_number(word, ",") is not None


def is_date(word: str) -> bool:
    return len(word) < 60 and _DATE.fullmatch(word) is not None


def is_no_number(word: str) -> bool:
    """Whether a word among numbers says that there is no value."""
    return not word or _NO_NUMBER.fullmatch(word) is not None


@dataclass
class Spelling:
    """One source's conventions."""

    decimal: DecimalMark = "."
    # What is missing in every column.
    missing: frozenset[str] = frozenset({""})
    # The spellings of a missing value that were met.
    seen: set[str] = field(default_factory=set)

    @classmethod
    def declared(cls, missing_values: Iterable[str], decimal: DecimalMark = ".") -> "Spelling":
        """For a source with a null of its own, in which the text "NA" is text."""
        words = {""}
        for value in missing_values:
            is_one_number = decimal == "," and parse_number(value, decimal) is not None
            words.update(map(tidy, [value] if is_one_number else [value, *value.split(",")]))
        return cls(decimal, frozenset(words))

    @classmethod
    def usual(cls, missing_values: Iterable[str], decimal: DecimalMark) -> "Spelling":
        """For text files and sheets."""
        declared = cls.declared(missing_values, decimal).missing
        return cls(decimal, declared | _MISSING | _MISSING_MARKS)

    def missing_numbers(self) -> dict[str, float]:
        """Codes such as -99, which are missing however they are written."""
        numbers = {word: parse_number(word, self.decimal) for word in self.missing}
        return {word: number for word, number in numbers.items() if number is not None}
