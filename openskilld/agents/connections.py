"""Which agents are connected: by name, then by settings folder, the receipts for what `connect` added."""

import os

from openskilld.settings.places import Places
from openskilld.settings.records import Record


def connections_record(places: Places) -> Record:
    return Record(os.path.join(places.data, "connections.json"))
