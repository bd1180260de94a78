"""Searches for certificates and witnesses. Nothing here is trusted: the checkers have the last word."""
