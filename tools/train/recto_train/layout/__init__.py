"""Training of the page-layout model."""
