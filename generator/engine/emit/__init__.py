"""Writing a plan down as the model that a page holds: steps, packed tables, and JavaScript for its loops."""
