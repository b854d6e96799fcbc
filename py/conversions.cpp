#include "conversions.h"

#include <pybind11/stl.h>

#include <string>
#include <utility>

#include "hookline/db/check.h"

namespace hookline::python {

namespace py = pybind11;
using OptionalInt = std::optional<int64_t>;
using OptionalText = std::optional<std::string>;

py::str ToText(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), "backslashreplace");
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

db::Value ToValue(py::handle object) {
  if (object.is_none()) return {};
  if (py::isinstance<py::bytes>(object)) return db::Blob{object.cast<std::string>()};
  if (py::isinstance<py::str>(object)) return std::string(py::str(object));
  // By protocol, since the numbers in a data frame are NumPy's.
  if (PyIndex_Check(object.ptr()) != 0) {
    const int64_t value = PyLong_AsLongLong(object.ptr());
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
    return value;
  }
  if (py::hasattr(object, "__float__")) return object.cast<double>();
  throw py::type_error("a query's parameter must be None, a number, str or bytes, not " +
                       std::string(py::repr(object)));
}

db::Range ToRange(py::handle pair) {
  const auto [min, max] = pair.cast<std::pair<OptionalInt, OptionalInt>>();
  const db::Range all;
  return {.min = min.value_or(all.min), .max = max.value_or(all.max)};
}

std::vector<db::Range> ToRanges(py::handle pairs) {
  std::vector<db::Range> ranges;
  for (const py::handle pair : pairs) ranges.push_back(ToRange(pair));
  return ranges;
}

db::FrameRule ToFrameRule(py::handle request) {
  if (const auto selector = Field<OptionalText>(request, "frame")) {
    return {format::FrameMode::kCall, *selector};
  }
  const auto selector = Field<OptionalText>(request, "frame_between");
  return selector ? db::FrameRule{format::FrameMode::kBetweenCalls, *selector} : db::FrameRule();
}

db::Scope ToScope(py::handle request) {
  return {.threads = Field<std::vector<std::string>>(request, "threads"),
          .frame_ids = ToRanges(request.attr("frame_ids")),
          .slowest_frames = Field<OptionalInt>(request, "slowest"),
          .last_frames = Field<OptionalInt>(request, "last"),
          .from_ns = Field<OptionalInt>(request, "from_ns"),
          .to_ns = Field<OptionalInt>(request, "to_ns"),
          .samples = Field<std::string>(request, "samples")};
}

db::Subject ToSubject(py::handle request) {
  db::Subject subject = {.frame_set = Field<OptionalText>(request, "frame_set").value_or(""),
                         .function = Field<OptionalText>(request, "function").value_or("")};
  if (const auto text = Field<OptionalText>(request, "warm_up")) {
    db::ParseWarmUp(*text, "warm_up", subject);
  }
  if (const auto text = Field<OptionalText>(request, "clock")) {
    subject.clock = db::ParseClock(*text, "clock");
  }
  return subject;
}

}  // namespace hookline::python
