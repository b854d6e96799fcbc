#pragma once

// Between trace-db's values and Python's. Every function needs the GIL.

#include <pybind11/pybind11.h>

#include <string_view>
#include <vector>

#include "hookline/core/zone_columns.h"
#include "hookline/db/value.h"

namespace hookline::python {

// Bytes that are not UTF-8 become `\xNN`.
pybind11::str ToText(std::string_view bytes);

// Raises `TypeError` unless `object` is None, a number, `str` or `bytes`.
db::Value ToValue(pybind11::handle object);

// Pairs of a name and an array, or a list where the values are not numbers. Names may repeat.
pybind11::list ToPython(std::vector<db::Column> columns);

// Arrays by column name. They take over the vectors' memory.
pybind11::dict ToPython(core::ZoneColumns zones);

}  // namespace hookline::python
