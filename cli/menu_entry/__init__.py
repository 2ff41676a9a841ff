"""tdlab's entry in the application menu: one module for each system, with `add` and `remove`."""
