"""A file that is read in pieces, and kept on disk, says what it says when read at once."""

import csv
import gzip
import io
import json
import os
import tempfile
import threading
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from htc_core import ReadOptions, UserError
from htc_core.files.read import spool_texts
from htc_core.files.source import spool

TEXTS = st.lists(st.text('ab ,,"\n\r\u2028é包📦', max_size=12).map("x{}y".format), min_size=1, max_size=12)


def as_text(texts, ending):
    if ending == "jsonl":
        return "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    if ending == "json":
        return json.dumps([{"text": text} for text in texts], ensure_ascii=False, indent=1)
    written = io.StringIO()
    csv.writer(written).writerows([["id", "text"], *enumerate(texts)])
    return written.getvalue()


@given(
    TEXTS, st.sampled_from(["csv", "jsonl", "json"]), st.sampled_from(["utf-8", "utf-16"]), st.integers(1, 9)
)
def test_whatever_a_library_writes_is_read_back_exactly(texts, ending, encoding, size):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "_IN_MEMORY", size)
        patch.setattr(spool, "_BLOCK", size)
        (path := Path(folder, f"a.{ending}")).write_bytes(as_text(texts, ending).encode(encoding))
        table, read = spool_texts(path)
        assert list(read) == texts and len(table) == len(texts)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "txt", "csv.gz", "parquet"])
def test_memory_does_not_grow_with_the_rows(tmp_path, ending):
    def peak(rows):
        texts, path = [f"{n} " + "word " * 200 for n in range(rows)], tmp_path / f"a.{ending}"
        if ending == "parquet":
            pd.DataFrame({"text": texts}).to_parquet(path)
        else:
            data = ("\n".join(texts) if ending == "txt" else as_text(texts, ending)).encode()
            path.write_bytes(gzip.compress(data) if ending.endswith("gz") else data)
        tracemalloc.start()
        assert sum(1 for _ in spool_texts(path)[1]) == rows
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    few = peak(2000)
    assert peak(12_000) < few + 1_000_000  # of 10 MB more


@pytest.mark.parametrize(
    ("last", "words"),
    [
        (b'{"text": "cut\n{"text": "a"}\n', "row 30001: this is not valid JSON"),
        (b'{"text": {"a": 1}}\n', "row 30001: the text is an object"),
        (b'{"text": "\xff"}\n', "line 30001: this is not valid utf-8"),
    ],
)
def test_a_late_fault_is_found_before_any_text_is_given(tmp_path, last, words):
    (tmp_path / "a.jsonl").write_bytes('{"text": "é"}\n'.encode() * 30_000 + last)
    with pytest.raises(UserError, match=words):
        spool_texts(tmp_path / "a.jsonl")


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["id,text\n1,one\n2,two\n"], daemon=True).start()
    assert list(spool_texts(pipe)[1]) == ["one", "two"]


def test_utf_16_can_be_named_for_a_file_without_its_mark(tmp_path):
    (tmp_path / "a.csv").write_bytes("id,text\n1,é\n".encode("utf-16-le"))
    assert list(spool_texts(tmp_path / "a.csv", ReadOptions(encoding="utf-16-le"))[1]) == ["é"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_disk_is_named(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("a text\n" * 100_000)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Path("/dev/full").open("r+b", 0))  # noqa: SIM115
    with pytest.raises(UserError, match="set TMPDIR"):
        spool_texts(tmp_path / "a.txt")
