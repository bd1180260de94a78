"""What retraining does on a problem, derived from its loss and distribution."""
