"""The server, its HTTP API, the reporter form, and what pages share."""
