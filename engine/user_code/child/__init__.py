"""What runs beside users' code, perhaps in another Python, from 3.8 up.

These modules import nothing of tdlab's, and each other only relatively: the folder is started by its path.
"""
