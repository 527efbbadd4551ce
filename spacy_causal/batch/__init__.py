"""Scanning a corpus: `spacy-causal scan`."""
