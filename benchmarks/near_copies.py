"""The CPU time of finding near-copies in made-up texts, and their number in real test files.

python benchmarks/near_copies.py [--texts 25000 100000] [--data FOLDER]
"""

import argparse
import gzip
import json
import random
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from time import process_time

from htc_core.datasets.near_copies import copy_groups, has_copy

VOCABULARY = [f"w{rank}" + "," * (rank % 12 == 5) for rank in range(30_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
CHANCE = random.Random(0)


def words(size: int) -> str:
    return " ".join(CHANCE.choices(VOCABULARY, cum_weights=ZIPF, k=size))


LETTERS = [words(150) for _ in range(10)]
KINDS: dict[str, Callable[[int], str]] = {
    "8 words": lambda n: words(8),
    "150 words": lambda n: words(150),
    "150 words, ten letters with a number each": lambda n: f"{LETTERS[n % 10]} no{n}",
    "150 words of template and 10 more": lambda n: f"{LETTERS[0]} {words(10)}",
}


def time_made_up(sizes: list[int]) -> None:
    print(
        "| texts | number | copy_groups, s | has_copy of a fifth, s | largest group |\n|---|---|---|---|---|"
    )
    for kind, make in KINDS.items():
        for size in sizes:
            texts, start = [make(n) for n in range(size)], process_time()
            largest, middle = max(Counter(copy_groups(texts)).values()), process_time()
            has_copy(texts[: size // 5], texts[size // 5 :])
            seconds = f"{middle - start:.1f} | {process_time() - middle:.1f}"
            print(f"| {kind} | {size:,} | {seconds} | {largest:,} |", flush=True)


def read(folder: Path, split: str) -> list[str]:
    file = next(folder.glob(f"{split}.jsonl*"))
    content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    return [json.loads(line)["text"] for line in content.splitlines()]


def count_real(data: Path) -> None:
    print("| data | test texts | with a near-copy in train |\n|---|---|---|")
    for folder in sorted(filter(Path.is_dir, data.iterdir())):
        found = has_copy(read(folder, "test"), read(folder, "train"))
        print(f"| {folder.name} | {len(found):,} | {sum(found):,} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, nargs="+", default=[25_000, 100_000])
    parser.add_argument("--data", type=Path, help="Holds a folder for each set, with train and test files.")
    arguments = parser.parse_args()
    if arguments.data:
        count_real(arguments.data)
    else:
        time_made_up(arguments.texts)
