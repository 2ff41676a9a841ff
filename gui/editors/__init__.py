"""Dialogs that edit an [env] section: a grid's map, and the bins of continuous observations."""
