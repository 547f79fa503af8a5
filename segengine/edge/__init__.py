"""From C, or a coarse matte, to the finished alpha."""
