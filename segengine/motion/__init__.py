"""How the camera and the picture move."""
