#pragma once

// Between the libraries' values and Python's. Every function needs the GIL.

#include <pybind11/pybind11.h>

#include <optional>
#include <string_view>

#include "hookline/db/import.h"
#include "hookline/db/scope.h"
#include "hookline/db/subject.h"
#include "hookline/db/value.h"

namespace hookline::python {

// Bytes that are not UTF-8 become `\xNN`.
pybind11::str ToText(std::string_view bytes);

// Raises `TypeError` unless `object` is None, a number, `str` or `bytes`.
db::Value ToValue(pybind11::handle object);

// The requests are the dataclasses of _requests.py.
template <typename Type>
Type Field(pybind11::handle request, const char* name) {
  return request.attr(name).cast<Type>();
}

// Null stands for no bound.
db::Range ToRange(pybind11::handle pair);
std::vector<db::Range> ToRanges(pybind11::handle pairs);
db::FrameRule ToFrameRule(pybind11::handle request);
db::Scope ToScope(pybind11::handle request);
db::Subject ToSubject(pybind11::handle request);

}  // namespace hookline::python
