import os
import sys

from hardwon import hook_client
from hardwon.data_folder import data_home
from hardwon.worker.server import serve, take_lock

try:
    on_loopback = hook_client.ON_LOOPBACK in sys.argv
    if not on_loopback or take_lock(data_home()):
        serve(data_home(), on_loopback=on_loopback)
except Exception as error:
    from hardwon.logbook import log_failure

    log_failure(data_home(), "worker", error)
finally:
    # A chore may be inside the embedder or SQLite, which can hang or abort an interpreter that is shutting down.
    # Every write is a transaction, so the next worker carries on from the last one.
    os._exit(0)
