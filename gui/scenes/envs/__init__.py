"""A scene for each kind of environment."""
