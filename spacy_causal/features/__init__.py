"""The linguistic features of the FinCausal paper."""
