"""What happens from the start: exact iteration, and arguments that settle all later rounds."""
