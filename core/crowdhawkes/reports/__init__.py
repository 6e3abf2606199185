"""Files and feeds in, one checked table out."""
