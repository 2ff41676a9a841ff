"""A run's table, log and settings as files that other programs read."""


def spreadsheet_text(text: str) -> str:
    """A user's text for a CSV cell, such that no spreadsheet takes it for a formula."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@")) else text
