"""The layout paper's experiments on learning from few labels, repeated on generated pages."""
