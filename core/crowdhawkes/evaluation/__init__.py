"""Accuracy measures, baselines and backtests."""
