"""Messages from below name the command's flags. On a page they name its controls."""

import re

from htc_core.ui.widgets.text import literal

# Patterns, and what stands for each. The first that fits wins, so a phrase comes before its flag.
CONTROLS = {
    "use --layout paths": "set “Label layout” to “Paths in a cell”",
    "use --list-separator none": "set “Between several labels” to “none”",
    "use --new-labels": "tick “Add labels that the tree lacks”",
    "--encoding": "“Encoding”",
    "--separator": "“Column separator”",
    "--sheet": "“Sheet”",
    "--header-row": "“Header row”",
    "--text-column": "“Text columns”",
    "--label-column": "“Label columns”",
    "--layout": "“Label layout”",
    "--path-separator": "“Between a path's names”",
    "--list-separator": "“Between several labels”",
    "--keep-spellings": "“Keep labels apart”",
    "--quotes": "“Quotation marks”",
    "--repeated-texts": "“Rows with the same text”",
    "--language": "“Language of the names”",
    "--taxonomy-shape": "“Taxonomy's shape”",
    "--taxonomy-encoding": "“Taxonomy's encoding”",
    "With --strict, nothing is guessed": "Answer the question to go on",
    "--taxonomy": "“Taxonomy file”",
    "--dev-share": "“Dev share”",
    "Leave --pool out": "Remove the “Pool”",
    "--pool": "“Pool”",
    "--dev": "“Dev split”",
    "--test": "“Test split”",
    "Pre-train with --exclude, or train with --unlabelled": "Add the text as “Unlabelled text” instead",
    "--unlabelled": "“Unlabelled text”",
    "Use --preset": "Set “Preset” to",
    "use --preset": "set “Preset” to",
    "--preset": "“Preset”",
    "Leave --encoder out": "Clear “Start from a run” to choose another",
    "with --encoder": "with “Encoder” set to",
    "--encoder": "“Encoder”",
    "--device": "“Device”",
    "--paths to several": "“Paths for each text” to “Several”",
    "--paths": "“Paths for each text”",
    "--max-length": "“Maximum length”",
    "--batch-size": "“Batch size”",
    "--epochs": "“Joint epochs”",
    "--learning-rate": "“Encoder's learning rate”",
    "--from-run": "“Start from a run”",
    "a new (or empty )?folder with --out": "another “Run name”",
    "--out": "“Run name”",
    "add --overwrite": "delete that run under “Runs”",
    r"htc resume( [^,]+(?=\.$))?": "“Resume” on the Train page",
    "`htc doctor`": "“Try the devices”",
    "with htc train": "on the Train page",
}
_QUOTED = r"""(?<!\w)(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""  # as repr() writes users' text
_NAMED = re.compile(rf"{_QUOTED}|(?<![^\s(])(?P<flag>{'|'.join(CONTROLS)})(?![\w-]|\.\w)")


def with_controls(text: str) -> str:
    def control(match: re.Match[str]) -> str:
        if not match["flag"]:
            return match[0]
        return next(name for flag, name in CONTROLS.items() if re.compile(flag).match(text, match.start()))

    return _NAMED.sub(control, text)


def message(text: object) -> str:
    """An error, a warning or a notice, ready for anything that reads Markdown."""
    return literal(with_controls(str(text)))
