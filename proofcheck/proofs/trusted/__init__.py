"""All that a `sympy` or a `refuted` rests on. No solver is imported here."""
