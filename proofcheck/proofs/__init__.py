"""Checking proofs: untrusted finders propose certificates and witnesses, and small checkers accept or reject them."""
