#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <memory>
#include <utility>

#include "bindings.h"
#include "columns.h"
#include "conversions.h"
#include "shared_database.h"

namespace hookline::python {
namespace {

namespace py = pybind11;

std::shared_ptr<SharedDatabase> Open(py::handle on_progress, const std::filesystem::path& path,
                                     py::handle frames) {
  return Job::Run(on_progress, [&, rule = ToFrameRule(frames)](Job& job) {
    return std::make_shared<SharedDatabase>(path, rule, job);
  });
}

// A query whose rows are read in batches. It starts at the first read.
class Cursor {
 public:
  Cursor(std::shared_ptr<SharedDatabase> shared, std::string sql, const py::list& parameters)
      : shared_(std::move(shared)), sql_(std::move(sql)) {
    for (const py::handle parameter : parameters) parameters_.push_back(ToValue(parameter));
  }

  ~Cursor() {
    if (!rows_) return;
    const Job endless;
    const SharedDatabase::Turn turn(*shared_, endless);
    rows_.reset();
  }

  Columns Read(const db::Database& database, size_t most_rows, const Job& job) {
    // Taken out, so that a failure ends the query while the turn lasts.
    db::Rows rows = rows_ ? *std::exchange(rows_, std::nullopt) : database.Query(sql_, parameters_);
    bool has_more = true;
    db::Table table = {rows.ColumnNames(), [&](db::Row& row) { return has_more = rows.Next(row); }};
    Columns columns(table, most_rows, job);
    if (has_more) rows_.emplace(std::move(rows));
    return columns;
  }

  [[nodiscard]] SharedDatabase& shared() const { return *shared_; }

 private:
  std::shared_ptr<SharedDatabase> shared_;
  std::string sql_;
  std::vector<db::Value> parameters_;
  std::optional<db::Rows> rows_;
};

py::list ReadRows(py::handle on_progress, Cursor& cursor, size_t most_rows) {
  const auto read = [&](const db::Database& database, const Job& job) {
    return cursor.Read(database, most_rows, job);
  };
  return cursor.shared().Run(on_progress, read).Finish();
}

}  // namespace

void BindQueries(py::module_& module) {
  const py::class_<SharedDatabase, std::shared_ptr<SharedDatabase>> database(module, "Database");
  py::class_<Cursor>(module, "Cursor", py::release_gil_before_calling_cpp_dtor())
      .def(py::init<std::shared_ptr<SharedDatabase>, std::string, const py::list&>());
  module.def("open", Open);
  module.def("read_rows", ReadRows);
}

}  // namespace hookline::python
