// The extension `hookline._core`. hookline/_core.pyi declares its types.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <filesystem>

#include "bindings.h"
#include "conversions.h"
#include "hookline/db/no_match.h"
#include "hookline/support/brief_name.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/support/safe_text.h"

namespace hookline::python {
namespace {

namespace py = pybind11;

// pybind11's own translation fails on a message that is not UTF-8, as one with a path may be.
void RegisterError(py::module_& module) {
  static const py::handle type = py::exception<Error>(module, "Error").release();
  static const py::handle no_match = py::exception<db::NoMatch>(module, "NoMatch", type).release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr exception) {
    try {
      if (exception) std::rethrow_exception(exception);
    } catch (const db::NoMatch& error) {
      py::set_error(no_match, ToText(error.what()));
    } catch (const Error& error) {
      py::set_error(type, ToText(error.what()));
    } catch (const py::cast_error&) {
      py::set_error(PyExc_ValueError, "an argument has the wrong type, or is out of range");
    } catch (const std::filesystem::filesystem_error& error) {
      py::set_error(type, ToText(error.what()));
    }
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  RegisterError(module);
  module.attr("version") = HOOKLINE_VERSION;
  module.def("parse_duration", ParseOffsetNs);
  module.def("parse_growth", ParseGrowth);
  module.def("parse_percentile", ParsePercentile);
  module.def("format_duration", FormatDuration);
  module.def("printable", ForTerminal);
  module.def("brief_path", [](const std::vector<std::string>& names) { return BriefPath(names); });
  BindQueries(module);
  BindZones(module);
  BindAnalyses(module);
  BindControl(module);
}

}  // namespace hookline::python
