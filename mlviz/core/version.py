"""The release's number. The wheel takes it from here, and CHANGELOG.md has a section under it."""

__version__ = "0.2.0"


def ask_for_upgrade(name: str, format_version: int) -> str:
    """The message for a stored file that a later release wrote."""
    return (
        f"{name} has format version {format_version}, which mlviz {__version__} cannot read. Upgrade mlviz to open it."
    )
