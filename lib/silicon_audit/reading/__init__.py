"""Pure functions from a stored response to an answer, or to the named reason why there is none."""
