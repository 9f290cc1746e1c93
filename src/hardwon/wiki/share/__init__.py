"""The wiki as files for people who do not run hardwon."""
