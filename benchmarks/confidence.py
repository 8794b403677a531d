"""Whether a run's flags and precisions hold: python benchmarks/confidence.py RUN [FOREIGN]

Both are tried on the run's held-out split. FOREIGN has texts that fit no label.
"""

from pathlib import Path
from typing import Annotated

import typer
from sklearn.metrics import roc_auc_score

import htc_core
from htc_core.cli.terminal import print_table
from htc_core.evaluation.tables import precision_rows
from htc_core.files.read import read_texts
from htc_core.runs.run import Run


def main(run: str, foreign: Annotated[Path | None, typer.Argument()] = None) -> None:
    model = htc_core.load(run)
    result = model.evaluate(precisions=(0.8, 0.9, 0.95))
    print_table(precision_rows(result))
    good = Run(model.folder).predictions()
    print(f"Calibration error {result.calibration_error:.1%}")
    print(f"Out of scope: {sum(p.out_of_scope for p in good) / len(good):.1%} of the held-out texts")
    if foreign:
        bad = model.predict(document.text for document in read_texts(foreign).documents)
        area = roc_auc_score([1] * len(good) + [0] * len(bad), [p.familiarity for p in good + bad])
        print(f"and {sum(p.out_of_scope for p in bad) / len(bad):.1%} of the foreign ones; AUROC {area:.3f}")


if __name__ == "__main__":
    typer.run(main)
