"""Running Lean: finding it, building and auditing the library, and checking certificates with it."""
