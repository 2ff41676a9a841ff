"""An MDP as the textbook draws it: states, action dots and arrows. The graph editor draws with it too."""
