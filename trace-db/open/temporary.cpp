#include "hookline/db/temporary.h"

#include "hookline/support/private_folder.h"
#include "import/build_database.h"

namespace hookline::db {

Database ImportTemporarily(const std::function<void(format::TraceWriter&)>& write,
                           const std::function<void(const Connection&)>& amend,
                           const Progress& progress) {
  const PrivateFolder folder;
  const ImportSource source = {.trace = folder / "part.hlt", .identity = "", .amend = amend};
  const PendingFile pending(folder / "part.db", nullptr);
  format::TraceWriter writer(File::Create(source.trace));
  write(writer);
  writer.Flush();
  BuildDatabase(source, {.progress = progress}, pending);
  return Database::Open(pending.path());
}

}  // namespace hookline::db
