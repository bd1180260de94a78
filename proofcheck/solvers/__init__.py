"""Solvers and the limits that keep them in hand: Z3, linear programs, exact signs, the worker process."""
