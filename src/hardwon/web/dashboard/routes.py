"""The dashboard's parts."""

from hardwon.web.dashboard.screens import (
    compile,
    editor,
    entries,
    entry_actions,
    forget,
    overview,
    reference,
    review,
    sessions,
    settings,
    sign_in,
    versions,
    wiki,
)

ROUTERS = tuple(
    part.router
    for part in (
        sign_in,
        overview,
        entries,
        entry_actions,
        forget,
        sessions,
        compile,
        editor,
        wiki,
        versions,
        review,
        settings,
        reference,
    )
)
