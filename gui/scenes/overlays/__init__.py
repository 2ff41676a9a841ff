"""Values, policies and steps as boards, charts and bars, for any environment."""
