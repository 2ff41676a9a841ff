"""Any finite MDP, given as a table of transitions."""
