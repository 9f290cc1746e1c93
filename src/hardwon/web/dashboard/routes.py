"""The dashboard's parts."""

from hardwon.web.dashboard.screens import (
    compile,
    editor,
    entries,
    entry_actions,
    overview,
    reference,
    review,
    sessions,
    settings,
    sign_in,
    wiki,
)

ROUTERS = tuple(
    part.router
    for part in (
        sign_in,
        overview,
        entries,
        entry_actions,
        sessions,
        compile,
        editor,
        wiki,
        review,
        settings,
        reference,
    )
)
