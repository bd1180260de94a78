"""Exact reasoning about real expressions. Nothing here knows about retraining."""
