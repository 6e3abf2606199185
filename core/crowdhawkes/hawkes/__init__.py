"""Online and offline Hawkes estimators, and simulation."""
