"""Find causal claims in news and financial text: `nlp.add_pipe("causal_fusion")`."""
