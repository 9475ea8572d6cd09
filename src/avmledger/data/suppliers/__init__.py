"""A supplier's own file, matched to the sales."""
