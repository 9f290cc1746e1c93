"""Handing knowledge to an agent unasked: one file for each trigger, and the text that they share."""
