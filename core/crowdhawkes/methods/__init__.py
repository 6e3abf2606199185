"""Small, seeded experiments that show how the methods behave."""
