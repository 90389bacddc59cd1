"""Pages and shared assets, as text and bytes. `theme.Theme` does the work; nothing here writes a file."""

from .pages import Entry, Navigation, Needs, Page, Rendered, navigation

__all__ = ["Entry", "Navigation", "Needs", "Page", "Rendered", "navigation"]
