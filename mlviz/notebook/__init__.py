"""Pictures and charts for notebooks, which need no server."""
