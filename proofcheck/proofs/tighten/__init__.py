"""Steps that are semidefinite programs, and their best constants."""
