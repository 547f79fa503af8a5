"""Everything the command line does, as typed functions. `segengine` exports them."""
