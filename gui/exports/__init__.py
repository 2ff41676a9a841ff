"""Pictures, videos and reports of a run. Nothing here knows Qt, so the worker thread can make them."""
