"""The default theme: Jinja templates, styles and browser scripts."""
