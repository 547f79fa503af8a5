# SPDX-License-Identifier: GPL-3.0-or-later
"""segengine in Blender's compositor. Nothing is imported here, so that `core` can be used without bpy."""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
