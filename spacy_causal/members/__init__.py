"""The models that a fusion can hold, behind one protocol."""
