"""What the gizmos are made of. It runs on Natron's own Python 3.9, with the standard library alone."""
