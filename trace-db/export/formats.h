#pragma once

#include "export/output.h"
#include "hookline/db/scope.h"

namespace hookline::db::exports {

void WriteCallgrind(const Database& database, const Scope& scope, Output& out);
void WriteCsv(const Database& database, const Scope& scope, Output& out);
void WriteFolded(const Database& database, const Scope& scope, Output& out);
void WritePerfetto(const Database& database, const Scope& scope, Output& out);
void WritePprof(const Database& database, const Scope& scope, Output& out);

}  // namespace hookline::db::exports
