"""Where `live follow` gets reports: a portal, a watched folder, or JSON Lines."""
