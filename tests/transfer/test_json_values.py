"""A JSON file is read a chunk at a time, and must give what reading it whole would."""

import io
import json
from decimal import Decimal

import pytest

from pgrecall.errors import InvalidArgument
from pgrecall.transfer.files import File
from pgrecall.transfer.items import Skip
from pgrecall.transfer.json_values import values_in

CHUNK = 64 * 1024


def read(text):
    found = values_in(File("records.json", open_bytes=lambda: io.BytesIO(text.encode())))
    return [each.reason if isinstance(each, Skip) else each[1] for each in found]


@pytest.mark.parametrize("frame", ["[{}]", '{{"results": [{}], "next": null}}'])
def test_a_chunk_may_end_anywhere(frame):
    records = r'-12.5e+3, {"a": [true, -Infinity, "\ud83d\ude00 \ud83d \\ \" é"]}, 1234'
    for padding in range(CHUNK - 100, CHUNK):
        assert read(frame.format(" " * padding + records)) == [
            Decimal(-12500),
            {"a": [True, None, '😀 � \\ " é']},
            1234,
        ]


def test_a_record_that_is_too_large_or_too_deep_costs_only_itself():
    large, deep = json.dumps({"parts": ["]" * 2**20] * 65}), "[" * 100_000 + "]" * 100_000
    assert read(f'[{large}, {deep}, {{"a": 1}}]') == [
        "It is over the limit of 64 MiB for one record.",
        "It is nested too deep.",
        {"a": 1},
    ]


@pytest.mark.parametrize("between", [", ", ",\n  "])
@pytest.mark.parametrize("broken", ['{"a" 1}]', "{} {}]", '"open', '{"a": [1'])
def test_an_error_is_placed_in_the_whole_file(between, broken):
    text = "[" + between.join(['{"a": "é"}'] * 20_000 + [broken])
    with pytest.raises(json.JSONDecodeError) as whole:
        json.loads(text)
    with pytest.raises(InvalidArgument, match=f"at line {whole.value.lineno}, column {whole.value.colno} "):
        read(text)
