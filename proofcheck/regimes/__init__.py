"""The search over gamma, beta, epsilon and eta for violations of a bound, and the problems that show them."""
