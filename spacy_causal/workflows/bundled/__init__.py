"""Rebuilding the bundled model. See docs/training.md."""
