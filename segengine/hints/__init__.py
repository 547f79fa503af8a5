"""Hints as raster layers, the five thresholds that make new ones, and their clean-up."""
