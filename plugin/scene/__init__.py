"""Reading and building the nodes, masks and properties of a scene."""
