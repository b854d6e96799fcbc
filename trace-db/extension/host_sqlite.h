#pragma once

// Comes first in each source of the extension, and turns every call of SQLite into one through the
// loading program's table of functions.

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

// The table lacks this, since the host's SQLite has started already.
#define sqlite3_config(...) SQLITE_MISUSE  // NOLINT(readability-identifier-naming)
