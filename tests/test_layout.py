import ast
from collections import defaultdict
from pathlib import Path

import htc_core


def test_no_two_modules_define_a_public_class_of_the_same_name():
    homes = defaultdict(list)
    for file in Path(htc_core.__file__).parent.rglob("*.py"):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(file)
    assert "Run" in homes
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
