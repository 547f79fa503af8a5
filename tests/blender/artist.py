"""Does in Blender what a person would, through the extension's operators."""

import importlib
import os
import subprocess

import numpy as np
import pytest

from tests.blender.filming import HEIGHT, LEFT, LENGTH, SIDE, STEP, TOP, WIDTH

bpy = pytest.importorskip("bpy", reason="needs the bpy module; .ci/run installs it, and runs these tests")
EXTENSION = "bl_ext.user_default.segengine"


def part(name):
    return importlib.import_module(f"{EXTENSION}.{name}")


def box(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def read(path):
    """(H, W, 4) from the top, as the file has it."""
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data = True
    pixels = np.array(image.pixels, "f4").reshape(image.size[1], image.size[0], 4)[::-1]
    bpy.data.images.remove(image)
    return pixels


def is_red(pixels):
    return pixels[..., 0] > pixels[..., 2] + 0.1


def engine(*arguments):
    subprocess.run([os.environ["SEGENGINE_PYTHON"], "-m", "segengine", *map(str, arguments)], check=True)


class Artist:
    def __init__(self, folder):
        self.folder = folder
        self.versions = part("scene.versions")
        self.new_scene()
        self.save()

    def new_scene(self):
        bpy.ops.wm.read_homefile(use_empty=True)
        self.resize(WIDTH, HEIGHT)
        self.scene.frame_start, self.scene.frame_end = 1, LENGTH
        self.scene.render.compositor_device = "CPU"
        self.scene.render.image_settings.file_format = "OPEN_EXR"
        self.scene.render.image_settings.color_mode = "RGBA"
        self.scene.render.image_settings.color_depth = "32"
        self.versions.ensure_tree(self.scene)

    @property
    def scene(self):
        return bpy.context.scene

    @property
    def tree(self):
        return self.versions.compositor_trees(self.scene)[0]

    @property
    def subject(self):
        return part("scene.subjects").active(self.scene)

    @property
    def state(self):
        return part("session").states[self.subject.uid]

    @property
    def thresholds(self):
        return self.subject.follower("Five Thresholds")

    @property
    def alpha(self):
        return self.subject.follower("Soft Alpha")

    def resize(self, width, height):
        self.scene.render.resolution_x, self.scene.render.resolution_y = width, height

    def save(self):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "comp.blend"))

    def path(self, name):
        return f"//{name}" if bpy.data.filepath else str(self.folder / name)

    def image(self, name="plate/plate.1001.png", start=1, skip=0):
        node = self.tree.nodes.active = self.tree.nodes.new("CompositorNodeImage")
        node.image = bpy.data.images.load(self.path(name))
        if "1001" in name:
            node.image.source, skip = "SEQUENCE", skip + 1000
        node.frame_start, node.frame_offset, node.frame_duration = start, skip, LENGTH - skip % 1000
        return node

    def clip(self, name="movie.mp4", start=1, skip=0):
        node = self.tree.nodes.active = self.tree.nodes.new("CompositorNodeMovieClip")
        node.clip = bpy.data.movieclips.load(self.path(name))
        node.clip.frame_start, node.clip.frame_offset = start, skip
        return node

    def editor(self, kind="IMAGE_EDITOR"):
        window = bpy.context.window_manager.windows[0]
        area = max(window.screen.areas, key=lambda area: area.width * area.height)
        area.type = kind
        region = next(region for region in area.regions if region.type == "WINDOW")
        return bpy.context.temp_override(window=window, area=area, region=region)

    def stroke(self, kind, points, frame=None, **options):
        self.scene.frame_set(self.scene.frame_current if frame is None else frame)
        with self.editor():
            bpy.ops.segengine.stroke(kind=kind, points=[{"name": "", "at": at} for at in points], **options)

    def set_up(self, method="paper", first=None, picture=0):
        """The paper's method is exact on flat colours. Scene frame `first` shows the square's `picture`-th place."""
        bpy.ops.segengine.set_up()
        self.subject.data.method = method
        self.draw_shapes(first, picture)

    def draw_shapes(self, first=None, picture=0):
        first, left = first or self.scene.frame_start, LEFT + STEP * picture
        self.stroke("outer", box(LEFT - 14, TOP - 12, LEFT + SIDE + STEP * LENGTH + 6, TOP + SIDE + 12), first)
        self.stroke("inner", box(left + 7, TOP + 7, left + SIDE - 7, TOP + SIDE - 7), first)

    def classify(self):
        bpy.ops.segengine.classify()
        bpy.ops.segengine.wait()

    def render(self, frame, socket=None):
        """The scene's output, or a socket in its place."""
        end = self.versions.output_socket(self.tree)
        before = end.links[0].from_socket if end.links else None
        if socket:
            self.tree.links.new(socket, end)
        self.scene.frame_set(frame)
        bpy.ops.render.render()
        if socket and before:
            self.tree.links.new(before, end)
        bpy.data.images["Render Result"].save_render(str(self.folder / "render.exr"))
        return read(self.folder / "render.exr")

    def matte(self, frame):
        return self.render(frame, self.alpha.outputs["Alpha"])[..., 0]

    def assert_lines_up(self, socket, frames):
        """To the pixel, with what Blender itself shows of the plate. Gives the square's left edge on each frame."""
        edges = []
        for frame in frames:
            square = is_red(self.render(frame, socket))
            assert square.sum() == SIDE * SIDE
            assert np.array_equal(self.matte(frame) > 0.5, square), f"frame {frame}"
            edges.append(int(square.any(axis=0).argmax()))
        return edges
