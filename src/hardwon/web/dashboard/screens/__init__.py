"""The routes of each of the dashboard's screens."""
