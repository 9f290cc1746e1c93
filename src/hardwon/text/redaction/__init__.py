"""Taking secrets and private text out before anything is written."""
