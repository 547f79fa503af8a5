"""What needs no bpy: plain data, the work folder, and the talk with the engine."""
