"""Running calls that the browser cannot repeat, once for each distinct set of arguments."""
