import numpy as np
import OpenImageIO as oiio
import PyOpenColorIO as ocio
import pytest
from numpy.testing import assert_allclose

from segengine.footage import Output, open_plate
from segengine.footage.colour import BUILT_IN, LINEAR, SRGB, VIDEO

AP0 = (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, 0.32168, 0.33767)
AP1 = (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)
CONFIG = """
ocio_profile_version: 2
roles: {default: light, scene_linear: light}
file_rules:
  - !<Rule> {name: scans, pattern: "*_scan*", extension: "*", colorspace: squared}
  - !<Rule> {name: Default, colorspace: light}
displays: {screen: [!<View> {name: raw, colorspace: light}]}
colorspaces:
  - !<ColorSpace> {name: light}
  - !<ColorSpace> {name: squared, to_scene_reference: !<ExponentTransform> {value: [2, 2, 2, 1]}}
"""


def encoded(light, space):
    values = light.copy()
    ocio.Config.CreateFromFile(BUILT_IN).getProcessor(LINEAR, space).getDefaultCPUProcessor().applyRGB(values)
    return values


def chromaticities(values):
    return {"chromaticities": (oiio.TypeDesc("float[8]"), values)}


def cicp(primaries, curve):
    return {"CICP": (oiio.TypeDesc("int[4]"), (primaries, curve, 0, 1))}


@pytest.mark.parametrize(("suffix", "kind"), [("png", "uint16"), ("exr", "half"), ("exr", "float")])
@pytest.mark.parametrize(
    "space",
    [SRGB, VIDEO, LINEAR, "ACEScg", "ACES2065-1", "ACEScct", "ARRI LogC3 (EI800)", "S-Log3 S-Gamut3.Cine", "ADX10"],
)
def test_every_space_gives_the_same_light_and_returns(save, colours, space, suffix, kind):
    stored = encoded(colours, space)
    plate = open_plate(save(f"p.{suffix}", stored, kind), space)
    assert (plate.colorspace, plate.colorspace_reason) == (space, "from --colorspace")
    assert plate.is_linear == (space in (LINEAR, "ACEScg", "ACES2065-1"))
    assert_allclose(plate.read(1).linear(), colours, atol=8e-3 if kind == "half" else 1e-3)
    assert_allclose(plate.from_linear(colours), stored, atol=2e-4)


@pytest.mark.parametrize(
    ("space", "code", "light"),
    [
        ("srgb", 0.5, 0.21404),
        ("rec709", 0.5, 0.5**2.4),
        ("linear", 0.5, 0.5),
        ("acescct", 0.4135884, 0.18),
        ("ARRI LogC3 (EI800)", 0.391007, 0.18),
        ("Rec.2100-PQ - Display", 0.508078, 1),
        ("Rec.2100-HLG - Display", 0.75, 2.03),
    ],
)
def test_published_greys(save, space, code, light):
    plate = open_plate(save("p.exr", np.full((1, 1, 3), code, np.float32)), space)
    assert_allclose(plate.read(1).linear(), light, rtol=2e-3)


@pytest.mark.parametrize(
    ("name", "kind", "space"),
    [
        ("p.exr", "half", LINEAR),
        ("p_acescg.exr", "float", LINEAR),
        ("p.tif", "float", LINEAR),
        ("p.tif", "uint16", SRGB),
        ("p.png", "uint8", SRGB),
        ("p.jpg", "uint8", SRGB),
        ("p.tga", "uint8", SRGB),
        ("p.dpx", "uint16", SRGB),
    ],
)
def test_untagged_files(save, colours, name, kind, space):
    plate = open_plate(save(name, colours, kind))
    assert plate.colorspace == space
    assert "untagged" in plate.colorspace_reason


@pytest.mark.parametrize(
    ("suffix", "tags", "space"),
    [
        ("exr", chromaticities(AP0), "ACES2065-1"),
        ("exr", chromaticities(AP1), "ACEScg"),
        ("exr", {"colorInteropID": "lin_ap1_scene"}, "ACEScg"),
        ("exr", {"colorInteropID": "lin_rec2020_scene"}, "Linear Rec.2020"),
        ("dpx", {"dpx:Transfer": "Printing density"}, "ADX10"),
        ("dpx", {"dpx:Transfer": "ITU-R 709-4"}, VIDEO),
        ("png", {"oiio:ColorSpace": "lin_rec709_scene"}, LINEAR),
        ("png", {"oiio:ColorSpace": "g22_rec709_scene"}, "Gamma 2.2 Encoded Rec.709"),
        ("png", cicp(12, 13), "sRGB Encoded P3-D65"),
        ("png", cicp(9, 16), "Rec.2100-PQ - Display"),
        ("png", cicp(9, 18), "Rec.2100-HLG - Display"),
    ],
)
def test_tagged_files(save, colours, suffix, tags, space):
    path = save(f"p.{suffix}", encoded(colours, space), "float" if suffix == "exr" else "uint16", tags=tags)
    plate = open_plate(path)
    assert plate.colorspace_reason == "from the file's tags"
    assert_allclose(plate.read(1).linear(), colours, atol=2e-3)
    assert open_plate(path, "ACEScct").colorspace == "ACEScct"


def test_primaries_that_no_config_names(save, colours):
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]], np.float32)
    path = save("p.exr", colours @ to_xyz.T, tags=chromaticities((1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3)))
    plate = open_plate(path)
    assert_allclose(plate.read(1).linear(), colours, atol=1e-3)
    assert_allclose(open_plate(path, plate.colorspace).read(1).linear(), colours, atol=1e-3)


def test_primaries_that_span_nothing(save, colours, refused):
    with refused("p.exr", "--colorspace"):
        open_plate(save("p.exr", colours, tags=chromaticities((0.0,) * 8)))


def test_an_unknown_space(save, colours, refused):
    with refused("p.exr", "'acesgc'", "Did you mean 'ACESc", "'ACEScg'"):
        open_plate(save("p.exr", colours), "acesgc")
    with refused("q.exr", "'studio:look'", "--colorspace"):
        open_plate(save("q.exr", colours, tags={"colorInteropID": "studio:look"}))


def test_the_users_config(save, colours, tmp_path, monkeypatch):
    (tmp_path / "config.ocio").write_text(CONFIG)
    monkeypatch.setenv("OCIO", str(tmp_path / "config.ocio"))
    ruled = open_plate(save("p_scan.exr", colours, tags=chromaticities(AP1)))
    assert (ruled.colorspace, ruled.colorspace_reason) == ("squared", "from the file rules of $OCIO")
    assert_allclose(ruled.read(1).linear(), colours**2, atol=1e-4)
    assert open_plate(ruled.files[0], "light").colorspace == "light"
    assert open_plate(save("tagged.exr", colours, tags=chromaticities(AP1))).colorspace == "ACEScg"
    assert open_plate(save("p.exr", colours)).colorspace == "light"
    assert open_plate(save("p.jpg", colours)).colorspace == SRGB


@pytest.mark.parametrize("text", [None, "not: [a config"])
def test_a_broken_config(save, colours, tmp_path, monkeypatch, refused, text):
    path = save("p.exr", colours)
    if text:
        (tmp_path / "config.ocio").write_text(text)
    monkeypatch.setenv("OCIO", str(tmp_path / "config.ocio"))
    with refused("config.ocio", "$OCIO"):
        open_plate(path)


@pytest.mark.parametrize("suffix", ["exr", "png", "tif"])
@pytest.mark.parametrize("space", [SRGB, VIDEO, LINEAR, "ACEScg", "ARRI LogC4"])
def test_a_written_picture_says_its_space(save, colours, tmp_path, space, suffix):
    plate = open_plate(save("p.exr", encoded(colours, space)), space)
    output = Output(tmp_path / f"out.{suffix}", [1])
    output.write_picture(1, plate.from_linear(colours), plate.read(1).header, None, plate.colorspace)
    again = open_plate(output.path(1))
    assert again.colorspace == space
    assert_allclose(again.read(1).linear(), colours, atol=1e-3)
