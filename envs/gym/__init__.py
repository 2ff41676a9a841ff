"""Makes real Gymnasium environments, users' own among them."""
