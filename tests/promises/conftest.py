import pytest

from tests.promises.stored import unpack


@pytest.fixture
def released(workspace, tmp_path):
    """A workspace exactly as release 086a968 wrote it, with a tiny random encoder on the planted corpus.

    `tickets` has read the column `note`, and has decisions and two tasks. `paper` has the paper's preset.
    `more` starts from `tickets`, has one row with two paths, and was stopped. expected.json has outputs.
    """
    unpack("format_1.zip", tmp_path)
    return workspace
