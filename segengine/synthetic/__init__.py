"""Generated shots with true alpha, for the demo, the tests and training.

Scenes are described in frame heights from the frame's centre, y down, and in frames of time. So a scene is the same
shot at any size. A canvas is (H, W, 4) float32: linear light and alpha, premultiplied.
"""
