"""The HVT paper's ablations. Only the trainer can run the variants."""
