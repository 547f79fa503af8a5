"""Runs inside Natron, before each test's script. It does what an artist would do by hand."""
# ruff: noqa: F821

import json  # noqa: F401
from pathlib import Path


def tell(**values):
    told.update(values)


def read(pattern):
    node = app.createReader(str(pattern))
    node.getParam("filename").reloadFile()
    return node


def write(node, name, first, last, components="RGBA"):
    """As float, and with the values as they are."""
    (Path(folder) / name).mkdir(exist_ok=True)
    writer = app.createWriter(f"{folder}/{name}/{name}.####.exr")
    writer.connectInput(0, node)
    for param, option in {"formatType": "input", "bitDepth": "32f", "outputComponents": components}.items():
        writer.getParam(param).set(option)
    writer.getParam("inputPremult").set(1)
    app.render(writer, first, last)
    return writer


def draw(roto, keys, height):
    """A polygon with linear keys, given as in a shot file, where y runs down."""
    keys = {int(frame): [(x, height - y) for x, y in points] for frame, points in keys.items()}
    first = min(keys)
    shape = roto.getRotoContext().createBezier(*keys[first][0], first)
    for point in keys[first][1:]:
        shape.addControlPoint(*point)
    shape.setCurveFinished(True)
    # A new shape is selected, and so follows the panel.
    roto.getParam("feather").set(0)
    for frame, points in keys.items():
        for index, (x, y) in enumerate(points):
            shape.setPointAtIndex(index, frame, x, y, x, y, x, y)
            shape.setFeatherPointAtIndex(index, frame, x, y, x, y, x, y)
    return shape


def paint(roto, frame, points, level, height):
    """Python cannot make a stroke, so this is a shape with a stroke's life of one frame."""
    shape = draw(roto, {frame: points}, height)
    roto.getParam("lifeTime").set(1)
    roto.getParam("lifeTimeFrame").set(frame)
    for dimension in range(3):
        roto.getParam("color").setValue(level, dimension)
    return shape


def set_up(plate, shapes, height):
    """Save the project, choose the menu command, and draw."""
    from segengine_natron import graph

    built = graph.build(app, read(plate))
    for shape in shapes:
        draw(getattr(built, shape["kind"]), shape["keys"], height)
    save()
    return built


def save():
    app.saveProject(f"{folder}/comp.ntp")


def press(node, button):
    """The error that the node then shows."""
    node.getParam(button).trigger()
    error = node.getParam("error").get()
    assert ("ERROR" in node.getParam("NatronOfxParamStringSublabelName").get()) == bool(error)
    return error


def must(node, button):
    error = press(node, button)
    assert not error, error


def stamps(name):
    files = Path(folder).glob(f"comp.work/Classify/{name}/*.exr")
    return {path.name: path.stat().st_mtime_ns for path in files}
