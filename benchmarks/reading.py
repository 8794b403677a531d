"""CPU time and peak memory of reading a file, at two sizes: python benchmarks/reading.py"""

import csv
import json
import random
import tempfile
import time
from pathlib import Path

from peaks import alone, peak_megabytes

from htc_core import read_dataset
from htc_core.files.write.spreadsheets import write_xlsx

SIZES = (50_000, 500_000)


def write(path: Path, size: int) -> None:
    """Texts of 30 made-up words, under 10 top-level labels and 200 leaves."""
    generator, words = random.Random(0), [f"word{number}" for number in range(5000)]
    header = ["text", "level1", "level2"]
    rows = [[" ".join(generator.choices(words, k=30)), f"A{n % 10}", f"B{n % 200}"] for n in range(size)]
    if path.suffix == ".xlsx":
        write_xlsx([header, *rows], path)
    elif path.suffix == ".parquet":
        import pandas

        pandas.DataFrame(rows, columns=header).to_parquet(path)
    else:
        with path.open("w", newline="") as file:
            if path.suffix == ".csv":
                csv.writer(file).writerows([header, *rows])
            else:
                file.writelines(json.dumps({"text": row[0], "labels": [row[1:]]}) + "\n" for row in rows)


def read(path: Path) -> str:
    start = time.process_time()
    documents = len(read_dataset(path).documents)
    seconds = time.process_time() - start
    return f"{path.suffix:9} {documents:>8,} rows {seconds:6.1f} s {peak_megabytes():6.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for ending in ("csv", "jsonl", "parquet", "xlsx"):
            for size in SIZES:
                alone(write, path := Path(folder, f"data.{ending}"), size)
                print(alone(read, path), flush=True)


if __name__ == "__main__":
    main()
