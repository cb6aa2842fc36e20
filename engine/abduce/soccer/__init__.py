"""Soccer data in, events out. Nothing below this package knows about soccer."""
