"""Seeded, purely procedural training shots, and the hints that an artist might draw on them."""
