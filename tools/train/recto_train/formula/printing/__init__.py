"""A typesetter of our own, which prints each formula as another printer might."""
