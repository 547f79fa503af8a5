"""Where a matte is doubtful, and the page on which to look at it."""
