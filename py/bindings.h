#pragma once

// Each adds its part to `hookline._core`. A function that may take long has `on_progress` first.

#include <pybind11/pybind11.h>

namespace hookline::python {

void BindQueries(pybind11::module_& module);
void BindZones(pybind11::module_& module);
void BindAnalyses(pybind11::module_& module);
void BindControl(pybind11::module_& module);

}  // namespace hookline::python
