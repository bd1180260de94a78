"""Certified steps as Lean theorems: a statement from the parse trees, and data for the checker in the library."""
