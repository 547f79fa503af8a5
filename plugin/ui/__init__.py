"""Panels, operators and the brush."""
