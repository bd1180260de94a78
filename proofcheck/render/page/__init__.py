"""One self-contained web page, from templates, styles and scripts in the folders beside this file."""
