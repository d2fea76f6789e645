import pytest

from core.io.knowledge_file import read_knowledge
from core.models.errors import InvalidInput
from core.models.knowledge import Knowledge
from tests.cases import shared_file
from tests.graphs.brute_force import as_knowledge

TETRAD = """/knowledge
addtemporal

// Tiers may come in any order.
4  E
1*  A\tB
2- "C ç"
3  D

forbiddirect
D E
requiredirect
A D
requiredgroup
A B
E
"""
EXPECTED = Knowledge(
    tiers=[["A", "B"], ["C ç"], ["D"], ["E"]],
    forbid_within_tiers=[0],
    forbidden=as_knowledge([("C ç", "E"), "DE"]),
    required=as_knowledge(["AD", "AE", "BE"]),
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", [TETRAD, TETRAD.replace("\n", "\r\n"), "\n" + EXPECTED.model_dump_json()]
)
def test_each_form_gives_the_same_knowledge(text, encoding):
    assert read_knowledge(text.encode(encoding)) == EXPECTED


def test_the_comma_variant_keeps_spaces():
    text = b"/knowledge comma\naddtemporal\n1 home size, age\n2 income"
    assert read_knowledge(text).tiers == [["home size", "age"], ["income"]]


def test_a_published_file():
    text = shared_file("data/raw/airfoil-self-noise.knowledge.txt").read_bytes()
    tiers = [["Chord", "Attack", "Velocity"], ["Frequency", "Displacement"], ["Pressure"]]
    assert read_knowledge(text) == Knowledge(tiers=tiers, forbid_within_tiers=[0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("A B", "Line 1"),
        ("addtemporal\nA B", "Line 2.*number"),
        ("requiredirect\nA B C", "Line 2.*a cause and an effect"),
        ("forbiddengroup\nA B", "Line 2.*effects"),
        ('{"tier": []}', "knowledge.tier"),
        ('{"tiers": ', "JSON"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_knowledge(text.encode())
