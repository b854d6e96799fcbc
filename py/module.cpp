// The extension `hookline._core`. hookline/_core.pyi declares its types.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "conversions.h"
#include "hookline/db/database.h"
#include "hookline/selector/near_names.h"
#include "hookline/selector/selector.h"
#include "hookline/support/error.h"

namespace hookline::python {
namespace {

namespace py = pybind11;
using Bounds = std::pair<std::optional<int64_t>, std::optional<int64_t>>;

db::Range ToRange(const Bounds& bounds) {
  const db::Range all;
  return {.min = bounds.first.value_or(all.min), .max = bounds.second.value_or(all.max)};
}

std::vector<uint32_t> MatchingFunctions(const db::Database& database, const Selector& selector) {
  db::Rows rows = database.Query(
      "SELECT id, name, ifnull(file, ''), ifnull(module, ''), ifnull(groups, '') FROM function");
  std::vector<uint32_t> ids;
  std::vector<std::string> names;
  for (std::vector<db::Value> row; rows.Next(row);) {
    const auto text = [&row](size_t column) { return std::get<std::string>(row[column]); };
    if (selector.Matches(text(1), text(2), text(3), text(4)))
      ids.push_back(std::get<int64_t>(row[0]));
    names.push_back(text(1));
  }
  if (ids.empty()) {
    const std::vector<std::string_view> views(names.begin(), names.end());
    Fail("no function matches '{}'{}", selector.text(), SuggestNearNames(selector.text(), views));
  }
  return ids;
}

// Lets Python's threads share one database, and run while it works.
class SharedDatabase {
 public:
  SharedDatabase(const std::filesystem::path& path, format::FrameMode mode, std::string selector)
      : database_([&] {
          const py::gil_scoped_release released;
          return db::Database::Open(path, {.frames = {mode, std::move(selector)}});
        }()) {}

  py::list Frames() { return ToPython(WithoutGil(&db::Database::Frames)); }

  int64_t Percentile(double percent) { return WithoutGil(&db::Database::FramePercentile, percent); }

  py::list Query(const std::string& sql, const py::list& parameters) {
    std::vector<db::Value> values;
    for (const py::handle parameter : parameters) values.push_back(ToValue(parameter));
    return ToPython(WithoutGil(
        [&](const db::Database& database) { return database.Query(sql, values).ReadColumns(); }));
  }

  py::dict Zones(const std::optional<std::string>& selector, const Bounds& thread_id,
                 const Bounds& ts, const Bounds& dur) {
    db::ZoneFilter filter{.thread_id = ToRange(thread_id), .ts = ToRange(ts), .dur = ToRange(dur)};
    if (selector) filter.function_ids = WithoutGil(MatchingFunctions, Selector(*selector));
    return ToPython(WithoutGil(&db::Database::Zones, filter));
  }

 private:
  template <typename Work, typename... Args>
  std::invoke_result_t<Work, const db::Database&, Args...> WithoutGil(Work work,
                                                                      const Args&... args) {
    // In this order, so that a thread which waits for its turn holds up no other.
    const py::gil_scoped_release released;
    const std::scoped_lock turn(mutex_);
    return std::invoke(work, database_, args...);
  }

  std::mutex mutex_;
  db::Database database_;
};

// pybind11's own translation fails on a message that is not UTF-8, as one with a path may be.
void RegisterError(py::module_& module) {
  static const py::handle type = py::exception<Error>(module, "HooklineError").release();
  type.attr("__module__") = "hookline";
  type.attr("__doc__") = "A capture could not be read, or could not answer. The message says why.";
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr exception) {
    try {
      if (exception) std::rethrow_exception(exception);
    } catch (const Error& error) {
      py::set_error(type, ToText(error.what()));
    } catch (const std::filesystem::filesystem_error& error) {
      py::set_error(type, ToText(error.what()));
    }
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  RegisterError(module);
  py::enum_<format::FrameMode>(module, "FrameMode")
      .value("AS_RECORDED", format::FrameMode::kNone)
      .value("CALL", format::FrameMode::kCall)
      .value("BETWEEN_CALLS", format::FrameMode::kBetweenCalls);
  py::class_<SharedDatabase>(module, "Database")
      .def(py::init<const std::filesystem::path&, format::FrameMode, std::string>())
      .def("frames", &SharedDatabase::Frames)
      .def("percentile", &SharedDatabase::Percentile)
      .def("query", &SharedDatabase::Query)
      .def("zones", &SharedDatabase::Zones);
}

}  // namespace hookline::python
