"""Z3 as a second, independent judge. It reads the parse trees, and shares nothing with the lifting."""
