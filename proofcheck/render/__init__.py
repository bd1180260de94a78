"""Results as text, JSON, Markdown, LaTeX, pictures and web pages. Nothing here computes."""
