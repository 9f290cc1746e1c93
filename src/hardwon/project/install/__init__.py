"""The commands that set hardwon up, test it, repair it and remove it."""
