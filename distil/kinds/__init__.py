"""One module for each kind of result, and the order in which they are asked."""

from distil.kinds import (
    code,
    diff,
    html_page,
    json_data,
    listing,
    log,
    notebook,
    plain,
    prose,
    records,
    search,
    snapshot,
    table,
    transcript,
)

BUILT_IN = (
    table.SNAPSHOT_ITEMS,
    snapshot.SNAPSHOT,
    transcript.TRANSCRIPT,
    code.SCRIPTS,
    html_page.HTML,
    listing.RECURSIVE,
    table.TABLE,
    log.STAMPED,
    notebook.NOTEBOOK,
    json_data.JSON_LINES,
    json_data.JSON_RECORDS,
    json_data.JSON,
    diff.DIFF,
    search.DIAGNOSTICS,
    search.SEARCH,
    listing.PATHS,
    listing.LONG_FORM,
    code.CODE,
    code.UNFOLDED,
    log.FAILED_RUN,
    log.LOG,
    prose.PROSE,
    table.ANY_TABLE,
    records.RECORDS,
    log.REPETITIVE,
    plain.TEXT,
)
# These only choose what to hide, so a text that is sure to go whole need not be shown to them.
ONLY_HIDING = (
    code.UNFOLDED,
    prose.PROSE,
    records.RECORDS,
    log.REPETITIVE,
)
SHORTENING = tuple(table.IF_LARGE.get(kind, kind) for kind in BUILT_IN if kind not in ONLY_HIDING)
DATA = (
    table.TABLE,
    table.ANY_TABLE,
    table.SNAPSHOT_ITEMS,
    json_data.JSON_LINES,
    json_data.JSON_RECORDS,
)
