"""The theme, and the widgets and plots that several tabs share."""
