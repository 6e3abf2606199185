"""The live model: reporter client, store and private releases."""
