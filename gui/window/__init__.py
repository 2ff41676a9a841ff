"""The main window, with its menus and what they do."""
