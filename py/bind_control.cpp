#include <pybind11/stl.h>

#include "bindings.h"
#include "columns.h"
#include "conversions.h"
#include "hookline/recorder/control.h"
#include "hookline/recorder/gpu.h"

namespace hookline::python {
namespace {

namespace py = pybind11;

py::list ListFunctions(py::handle on_progress, pid_t pid, const std::string& selector) {
  const auto list = [&](const Job&) {
    db::Section section = {.columns = {"name", "state"}};
    for (const auto& [function, state] : recorder::ListFunctions(pid, Selector(selector))) {
      section.rows.push_back({function.name, recorder::NameOf(state)});
    }
    return Columns(section);
  };
  return Job::Run(on_progress, list).Finish();
}

py::tuple SwitchFunctions(py::handle on_progress, pid_t pid, bool enable,
                          const std::string& selector) {
  const recorder::Switched switched = Job::Run(on_progress, [&](const Job&) {
    return recorder::SwitchFunctions(pid, {enable, Selector(selector)});
  });
  return py::make_tuple(switched.functions, ToText(switched.miss));
}

py::bytes SaveSnapshot(py::handle on_progress, pid_t pid) {
  return Job::Run(on_progress, [&](const Job&) { return recorder::SaveSnapshot(pid); });
}

void RequestGpuFrame(py::handle on_progress, pid_t pid) {
  Job::Await(on_progress, [&](const Job&) { recorder::RequestGpuFrame(pid); });
}

}  // namespace

void BindControl(py::module_& module) {
  module.def("check_selector", [](const std::string& text) { std::ignore = Selector(text); });
  module.def("list_functions", ListFunctions);
  module.def("switch_functions", SwitchFunctions);
  module.def("request_gpu_frame", RequestGpuFrame);
  module.def("save_snapshot", SaveSnapshot);
}

}  // namespace hookline::python
