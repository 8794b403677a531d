import os
from pathlib import Path

import pytest

from tests.promises import interface
from tests.support import planted_documents, write_jsonl


@pytest.fixture
def offered(call, released, tickets, tmp_path):
    tickets.add(write_jsonl(tmp_path / "more.jsonl", planted_documents(150, seed=1)))
    return {
        *interface.command_lines(),
        *interface.python_lines(),
        *interface.collection_lines(tickets),
        *interface.url_lines(),
        *interface.output_lines(call, tmp_path / "monday.csv"),
        *interface.collection_output_lines(call, tickets.name, tmp_path),
    }


def test_all_that_a_release_offered_is_still_there(offered):
    if release := os.environ.get("HTC_RECORD_RELEASE"):
        with Path(__file__).with_name(f"interface_{release}.txt").open("x") as file:
            file.writelines(f"{line}\n" for line in sorted(offered))
    promised = {
        line
        for file in Path(__file__).parent.glob("interface_*.txt")
        for line in file.read_text().splitlines()
    }
    # No doc showed them, or CHANGELOG.md has the upgrade step.
    withdrawn = Path(__file__).with_name("withdrawn.txt").read_text().splitlines()
    assert len(promised) > 1000 and sorted(promised - offered) == sorted(withdrawn)
