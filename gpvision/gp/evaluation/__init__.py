"""Running trees on cases, and scoring what they give."""
