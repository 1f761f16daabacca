"""The parts of the Neighborhoods page."""
