"""Draws environments with pygame. Nothing here knows Qt, so videos use the same scenes as the window."""

import os

# pygame only ever draws into memory here: it must open no window, take no signals and print no greeting.
os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
