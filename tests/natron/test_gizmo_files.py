"""What needs no Natron: the gizmos' language, and installing them."""

import ast
import sys
from pathlib import Path

import pytest

from gizmos import installing

ROOT = Path(__file__).parents[2]
NATRONS_OWN = {"NatronEngine", "NatronGui", "qtpy", "segengine_natron"}


@pytest.fixture
def user_folder(home):
    (home / ".Natron").mkdir()
    (home / ".Natron" / "initGui.py").write_text("mine = 1\n")
    return home / ".Natron"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_what_is_installed_is_python_3_9_with_no_packages(user_folder):
    installing.install(Path(sys.executable))
    files = list((user_folder / "segengine").rglob("*.py"))
    assert {"SegClassify.py", "client.py"} < {path.name for path in files}
    for path in files:
        tree = ast.parse(path.read_text(encoding="utf-8"), path, feature_version=(3, 9))
        typing_only = [one for one in tree.body if isinstance(one, ast.If) and ast.unparse(one.test) == "TYPE_CHECKING"]
        for block in typing_only:
            block.body = []
        imported = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                imported |= {name.name.split(".")[0] for name in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
            elif isinstance(node, ast.Call) and ast.unparse(node.func) == "zip":
                assert not node.keywords, f"{path}: zip has no `strict` in 3.9"
        assert imported <= (sys.stdlib_module_names - {"tomllib"}) | NATRONS_OWN, path
        annotations = [getattr(node, name, None) for node in ast.walk(tree) for name in ("annotation", "returns")]
        if any("|" in ast.unparse(one) for one in annotations if one):
            assert "__future__" in imported, f"{path}: 3.9 cannot evaluate a union"


def test_installing_carries_the_client_and_the_engines_place(user_folder):
    installing.install(Path("/old/python"))
    installing.install(Path("/an engine/é/python"))
    package = user_folder / "segengine" / "segengine_natron"
    assert (package / "client.py").read_bytes() == (ROOT / "segengine/cli/client.py").read_bytes()
    assert Path((package / "engine.txt").read_text(encoding="utf-8")) == Path("/an engine/é/python")


def test_removing_leaves_the_users_folder_as_it_was(user_folder):
    before = contents(user_folder)
    installing.install(Path(sys.executable))
    compiled = user_folder / "segengine" / "__pycache__" / "SegClassify.cpython-39.pyc"
    compiled.parent.mkdir()
    compiled.touch()
    assert installing.uninstall()
    assert contents(user_folder) == before
    assert installing.uninstall() == []


def test_a_users_file_among_the_gizmos_outlasts_updating_and_removing(user_folder):
    installing.install(Path(sys.executable))
    (user_folder / "segengine" / "Mine.py").write_text("mine")
    installing.install(Path(sys.executable))
    installing.uninstall()
    assert contents(user_folder / "segengine") == {"Mine.py": b"mine"}


def test_a_users_file_of_the_same_name_is_not_replaced(user_folder):
    (user_folder / "segengine").mkdir()
    (user_folder / "segengine" / "initGui.py").write_text("mine")
    before = contents(user_folder)
    assert "in the way" in installing.install(Path(sys.executable))[0]
    assert contents(user_folder) == before


def test_nothing_is_installed_without_natron(home, monkeypatch):
    monkeypatch.setattr(installing, "_natron_is_here", lambda: False)
    assert "not found" in installing.install(Path(sys.executable))[0]
    assert contents(home) == {}
