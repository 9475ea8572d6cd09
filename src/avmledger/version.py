"""The release, in a module of its own so that any layer can import it."""

VERSION = "0.2.0"
