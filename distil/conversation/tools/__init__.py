"""The tools that the model calls to get hidden text back, and the guard on its own calls."""
