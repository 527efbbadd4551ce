"""The FinCausal paper: linguistic features and frozen BERT under two dense layers."""
