"""The subjects of the concept pages."""
