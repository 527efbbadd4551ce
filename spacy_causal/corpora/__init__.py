"""Reading tables and the labelled corpora."""
