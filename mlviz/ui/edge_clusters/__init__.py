"""The parts of the Edge clusters page."""
