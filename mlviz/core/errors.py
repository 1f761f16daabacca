"""The one exception that mlviz raises on purpose."""


class DataError(ValueError):
    """Input that mlviz refuses. The message names the cause and is fit to show to the user."""
