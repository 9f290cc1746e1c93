"""Opening, migrating, backing up and repairing a database."""
