"""The layout in which WOS-46985's authors distribute it, with made-up rows."""

import openpyxl

from htc_core import Settings, read_dataset
from htc_core.datasets.splits import make_splits


def test_the_sheet_reads_as_domain_and_area_and_splits_as_the_paper_does(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Y1", "Y2", "Y", "Domain", "area", "keywords", "Abstract"])
    names = [
        ("CS ", " Computer vision  "),
        ("CS", " Data structures"),
        ("Medical ", " Diabetes "),
        ("Medical", "Asthma"),
    ]
    for n in range(1000):
        book.active.append(
            [n % 4 // 2, n % 2, n % 4, *names[n % 4], " one; two ", f"This is abstract number {n}."]
        )
    book.save(tmp_path / "Data.xlsx")
    data = read_dataset(tmp_path / "Data.xlsx")
    assert (data.documents[0].text, data.documents[0].labels) == (
        "This is abstract number 0.",
        (("CS", "Computer vision"),),
    )
    assert len(data.taxonomy) == 6
    splits = make_splits(data, None, None, Settings(preset="paper", dev_share=0.16, test_share=0.2))
    assert [len(documents) for documents in splits.by_name().values()] == [640, 160, 200]
