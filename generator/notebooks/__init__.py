"""Reading a Jupyter notebook as a chapter. Its stored outputs are never used, and the file is never written to."""

from .reading import read_notebook, source_lines

__all__ = ["read_notebook", "source_lines"]
