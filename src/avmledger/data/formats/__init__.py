"""From a file's bytes, or a frame, to named columns of cells."""
