"""The fused method: cues from the shot itself, weighed by a small network into a coarse matte."""
