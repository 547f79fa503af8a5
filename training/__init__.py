"""What fits the weights that the engine ships with. The engine imports none of it."""
