"""The public functions, which put engines and renderers together."""
