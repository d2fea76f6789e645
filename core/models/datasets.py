"""Uploaded files: how to read one, and what was found in it."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from core.models.base import Model

DecimalMark = Literal[".", ","]
FileFormat = Literal["text", "xlsx", "parquet", "arrow", "spss", "stata", "arff", "npy"]
ColumnType = Literal["continuous", "ordinal", "categorical", "identifier", "date"]

_DELIMITER_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "pipe": "|",
    "space": " ",
    "whitespace": " ",
}


class ReadOptions(Model):
    """Each option that is left out is worked out from the file."""

    delimiter: str | None = Field(
        None,
        description="One character, or `comma`, `semicolon`, `tab`, `pipe` or `space`. "
        "A space stands for any run of spaces and tabs.",
        examples=[";"],
    )
    decimal: DecimalMark | None = Field(None, description="The decimal mark.")
    header: bool | None = Field(None, description="Whether a row names the columns.")
    skip_rows: int | None = Field(
        None, ge=0, le=1_000_000, description="How many lines or sheet rows stand above the table."
    )
    missing_values: list[Annotated[str, Field(max_length=1000)]] = Field(
        default=[],
        max_length=1000,
        description="More spellings of a missing value. Repeat the option, or put commas between.",
        examples=[["-99", "refused"]],
    )
    sheet: str | None = Field(
        None,
        max_length=1000,
        description="A workbook's sheet, by name or by position from 1. "
        "By default, the first visible sheet that holds a table.",
    )
    read_as: Literal["rows", "matrix"] | None = Field(
        None,
        description="Whether the file holds rows of data, or a correlation or covariance matrix.",
    )
    columns: list[Annotated[str, Field(max_length=100_000)]] = Field(
        default=[],
        max_length=100_000,
        description="The only columns to keep. Repeat the option, or put commas between.",
        examples=[["age", "income"]],
    )

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter is None:
            return None
        delimiter = _DELIMITER_NAMES.get(delimiter, delimiter)
        if len(delimiter) != 1 or delimiter in '"\r\n\0' or delimiter.isalnum():
            raise ValueError("must be one punctuation mark, or a name such as 'tab'")
        return delimiter


class ParsedAs(Model):
    """How the file was read. What does not apply to its format is null."""

    format: FileFormat = Field(description="Told from the content, not from the name.")
    content: Literal["table", "matrix"] = Field(
        "table", description="Rows of data, or a covariance or correlation matrix."
    )
    compression: Literal["gzip", "zip"] | None = Field(None, description="How it was packed.")
    encoding: str | None = Field(None, description="The text's encoding.", examples=["utf-8"])
    delimiter: str | None = Field(None, description="A space is any run of spaces and tabs.")
    decimal: DecimalMark | None = Field(None, description="The decimal mark.")
    header: bool | None = Field(None, description="If false, the columns are named V1, V2, ...")
    skip_rows: int | None = Field(None, description="The lines or sheet rows above the table.")
    sheet: str | None = Field(None, description="The sheet that was read.")
    missing_values: list[str] = Field(
        default=[], description="The spellings that were found and read as missing."
    )
    index_column: bool = Field(
        False, description="Whether R's or pandas' row labels were found and left out."
    )
    total_row: bool = Field(False, description="Whether a last row of sums was left out.")
    n: float | None = Field(None, description="The sample size that a matrix file states.")
    notes: list[str] = Field(
        default=[], description="What else was left out or read in another way, in plain words."
    )


class ColumnInfo(Model):
    """A column of a data set."""

    name: str = Field(description="What requests call it.")
    type: ColumnType = Field(
        description="How an analysis reads it unless `types` says otherwise. "
        "Identifiers and dates are left out."
    )
    missing: int = Field(description="How many of its cells are missing.")
    labels: list[str] = Field(
        default=[], description="The levels of text, or the labels that the file gives to codes."
    )
    problem: str | None = Field(
        None, description="Why it cannot be analysed; it is then left out unless it is asked for."
    )
