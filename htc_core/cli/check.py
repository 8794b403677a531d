"""The commands that look at the data, and at the machine, before any training."""

from typing import Any

from typer import Exit

from htc_core.cli.flags import (
    READ_AND_TAXONOMY_FLAGS,
    AsJson,
    Dev,
    OptionalData,
    TaxonomyOption,
    Test,
    setting_flags,
    with_flags,
)
from htc_core.cli.terminal import Terminal, print_json, print_table, print_text
from htc_core.domain.errors import count
from htc_core.domain.messages import for_terminal
from htc_core.domain.read_options import ReadOptions
from htc_core.domain.settings import Settings
from htc_core.domain.taxonomy import LabelPath
from htc_core.services.train import check as checking
from htc_core.services.train import doctor as examining
from htc_core.services.train import inputs


@with_flags(values=setting_flags("encoder", "max_length"), options=READ_AND_TAXONOMY_FLAGS)
def check(
    data: OptionalData = None,
    dev: Dev = None,
    test: Test = None,
    taxonomy: TaxonomyOption = None,
    as_json: AsJson = False,
    *,
    values: dict[str, Any],
    options: ReadOptions,
) -> None:
    """Show how your files are read, and what is wrong with them.

    It prints the columns that it chose, the tree with each label's number of texts, and any warnings.
    Nothing is trained.

    htc check receipts.csv --taxonomy coicop.xlsx
    """
    request = inputs.DataRequest(data=data, dev=dev, test=test, taxonomy=taxonomy, options=options)
    report = checking.check(request, Settings(**values))
    if as_json:
        print_json(report.to_json())
        return
    tree = report.data.taxonomy
    documents = f"{count(len(report.data.documents), 'document')}, " if data else ""

    def line(path: LabelPath) -> str:
        number, code = f"{report.counts[path]:>9,}  " if data else "", tree.codes.get(path, path[-1])
        return f"{number}{'  ' * (len(path) - 1)}{path[-1]}" + f"  [{code}]" * (code != path[-1])

    print_text(
        f"{documents}{count(len(tree), 'label')}, depth {tree.depth}",
        *report.data.reading,
        *report.notes,
        "",
        *map(line, tree.in_code_order()),
    )
    Terminal().warn(*report.warnings)


def doctor(as_json: AsJson = False) -> None:
    """Check that this computer can train a model.

    It names the CPU and any GPUs, and trains a tiny model on each. It needs no network, and exits with 1
    if a device fails.
    """
    with Terminal() as terminal:
        machine = examining.doctor(examining.DoctorRequest(), terminal)
    if as_json:
        print_json(machine.model_dump() | {"problems": [*map(for_terminal, machine.problems)]})
    else:
        first = machine.devices[0]
        print_text(
            f"With torch {machine.torch}, training uses {first.name} in {first.precision} unless you choose."
        )
        print_table(examining.device_rows(machine))
    if not all(device.works for device in machine.devices):
        raise Exit(1)
