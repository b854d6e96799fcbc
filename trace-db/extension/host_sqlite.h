#pragma once

// Comes first in each source of the extension, and turns every call of SQLite into one through the
// loading program's table of functions.

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3
