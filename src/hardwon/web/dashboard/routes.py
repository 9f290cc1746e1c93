"""The dashboard's parts."""

from hardwon.web.dashboard import entries, entry_actions, overview, reference, review, settings, sign_in, wiki

ROUTERS = tuple(part.router for part in (sign_in, overview, entries, entry_actions, wiki, review, settings, reference))
