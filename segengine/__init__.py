"""Rotoscoping on a CPU: two crude shapes in, a production matte for every frame out."""
