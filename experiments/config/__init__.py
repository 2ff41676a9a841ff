"""An experiment's settings: declared, read, merged with defaults and checked."""
