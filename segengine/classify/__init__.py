"""From a picture and its hints to the maps: the paper's colour models, and the fusion of many cues."""
