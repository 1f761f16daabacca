"""Methods that pass labels along links."""
