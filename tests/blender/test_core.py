"""The extension's logic that needs no Blender."""

import ast
import json
import math
from pathlib import Path

import pytest

from plugin.core import footage, geometry, plan
from plugin.core.errors import ArtistError
from plugin.core.ledger import Ledger
from plugin.core.mask_keys import mask_keys


def test_the_core_imports_nothing_of_blender():
    for path in Path(plan.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "bpy" not in ast.unparse(node) and getattr(node, "level", 0) < 2, path.name


def test_a_loop_drawn_the_other_way_from_another_corner_does_not_twist_the_shape():
    earlier = geometry.spaced([(0, 0), (40, 0), (40, 40), (0, 40)], 16)
    later = geometry.matched([(45, 40), (45, 0), (5, 0), (5, 40)], earlier)
    assert max(map(math.dist, earlier, later)) == pytest.approx(5)


def test_the_eraser_takes_a_stroke_that_it_crosses_or_grazes_and_no_other():
    stroke = [(0, 0), (100, 0)]
    assert geometry.touch(stroke, [(50, -40), (50, 40)], 1)
    assert geometry.touch(stroke, [(50, 4)], 5)
    assert not geometry.touch(stroke, [(110, -40), (110, 40)], 5)


def test_a_ledger_vouches_only_for_files_that_are_there_under_its_signature(tmp_path):
    ledger = Ledger(tmp_path / "maps")
    ledger.begin("a")
    ledger.frames |= {1, 2}
    ledger.path(1).touch()
    ledger.save()
    assert Ledger(ledger.folder).made("a") == {1}
    ledger.begin("b")
    assert Ledger(ledger.folder).made("a") == Ledger(ledger.folder).made("b") == set()
    (ledger.folder / "made.json").write_text("[cut off")
    assert not Ledger(ledger.folder).signature


def test_a_name_stays_as_it_is_in_json_and_is_made_safe_for_a_file(tmp_path):
    document = {"path": "[\n 1,\n 2 ] é", "points": [[1.5, -2e-07], [3, 4]]}
    plan.write_json(document, tmp_path / "shot.json")
    assert json.loads((tmp_path / "shot.json").read_bytes()) == document
    assert [plan.file_name(name) for name in ("../a b/#", "???", "CON")] == ["a_b", "subject", "CON_"]


def test_an_outputs_files_are_named_as_the_engine_names_them():
    assert footage.numbered(Path("take#2.###.exr"), [7]) == [Path("take#2.007.exr")]
    assert footage.numbered(Path("m.%04d.exr"), [7]) == [Path("m.0007.exr")]
    assert footage.numbered(Path("m.mov"), [7, 8]) == [Path("m.mov")]


def test_a_blend_of_an_unknown_kind_is_an_error_and_not_a_mask_without_keys():
    with pytest.raises(ArtistError, match="Update the extension"):
        mask_keys(b"BLENDER19-02v0700" + bytes(64))
