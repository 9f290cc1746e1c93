"""Which project a clone belongs to, and what goes with it when it leaves one."""
