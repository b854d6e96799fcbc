#include "conversions.h"

#include <pybind11/numpy.h>

#include <memory>
#include <string>
#include <utility>
#include <variant>

namespace hookline::python {
namespace {

namespace py = pybind11;

struct ToObject {
  py::object operator()(std::monostate /*null*/) const { return py::none(); }
  py::object operator()(int64_t value) const { return py::int_(value); }
  py::object operator()(double value) const { return py::float_(value); }
  py::object operator()(const std::string& text) const { return ToText(text); }
  py::object operator()(const db::Blob& blob) const { return py::bytes(blob.bytes); }
};

template <typename Number>
py::object TakeColumn(std::vector<Number>& values) {
  auto owned = std::make_unique<std::vector<Number>>(std::move(values));
  const py::capsule owner(owned.get(),
                          [](void* vector) { delete static_cast<std::vector<Number>*>(vector); });
  const std::vector<Number>* numbers = owned.release();
  return py::array_t<Number>(numbers->size(), numbers->data(), owner);
}

py::object TakeColumn(std::vector<db::Value>& values) {
  py::list objects;
  for (const db::Value& value : std::exchange(values, {})) {
    objects.append(std::visit(ToObject(), value));
  }
  return objects;
}

py::object Checked(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

}  // namespace

py::str ToText(std::string_view bytes) {
  return Checked(PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), "backslashreplace"));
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

py::list ToPython(std::vector<db::Column> columns) {
  py::list pairs;
  for (db::Column& column : columns) {
    const auto take = [](auto& values) { return TakeColumn(values); };
    pairs.append(py::make_tuple(ToText(column.name), std::visit(take, column.values)));
  }
  return pairs;
}

py::dict ToPython(core::ZoneColumns zones) {
  py::dict arrays;
  arrays["id"] = TakeColumn(zones.id);
  arrays["thread_id"] = TakeColumn(zones.thread_id);
  arrays["function_id"] = TakeColumn(zones.function_id);
  arrays["ts"] = TakeColumn(zones.ts);
  arrays["dur"] = TakeColumn(zones.dur);
  arrays["self_dur"] = TakeColumn(zones.self_dur);
  arrays["depth"] = TakeColumn(zones.depth);
  arrays["parent_id"] = TakeColumn(zones.parent_id);
  arrays["unfinished"] = TakeColumn(zones.unfinished);
  return arrays;
}

}  // namespace hookline::python
