"""What keeps a page live: its tasks, its actions, its channel and its view."""
