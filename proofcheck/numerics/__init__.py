"""Retraining in floating point. It reads the parse trees and never sees a symbolic answer."""
