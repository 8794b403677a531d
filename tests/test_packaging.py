import os
import subprocess
import sys

from htc_core.domain.resources import APP_FOLDER, EXAMPLES


def test_the_wheel_holds_the_dashboard_and_finds_it_from_any_folder(unpacked_wheel, tmp_path):
    script = "from htc_core.domain.resources import APP_FOLDER; print(APP_FOLDER, end='')"
    environment = os.environ | {"PYTHONPATH": str(unpacked_wheel)}
    found = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    folder = (unpacked_wheel / "htc_core" / "_app").resolve()
    assert found.stdout == str(folder)
    examples = [file.relative_to(APP_FOLDER) for file in EXAMPLES.iterdir()]
    for name in ("app.py", "pages/document.py", "assets/marked_text.js", "assets/demo_labels.csv", *examples):
        assert (folder / name).read_bytes() == (APP_FOLDER / name).read_bytes()
    assert [file.name for file in (folder / ".streamlit").iterdir()] == ["config.toml"]
