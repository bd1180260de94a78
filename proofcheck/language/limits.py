"""The stated limits on input."""

import sys

MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 200
MAX_EXPONENT = 1_000
MAX_DIGITS = 10_000
MAX_DEPTH = 2_000  # of a tree with its abbreviations written out
MAX_DEGREE = 1_000_000  # of powers of powers
DEFAULT_TIMEOUT = 10.0


def make_room_for_limits() -> None:
    """Lift Python's own caps on recursion and on digits, which are lower than what the limits allow."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * MAX_DEPTH))
    sys.set_int_max_str_digits(0)
