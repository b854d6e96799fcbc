#include "job.h"

#include <cxxabi.h>
#include <unistd.h>

#include <chrono>
#include <future>

#include "hookline/support/error.h"

namespace hookline::python {

namespace py = pybind11;

void Job::Await(py::handle on_progress, const std::function<void(Job&)>& work) {
  Job job;
  // Only the main thread can run Python's signal handlers, so it is the one that must stay free.
  std::future<void> running = std::async(std::launch::async, work, std::ref(job));
  const auto ends_soon = [&] {
    PyThreadState* const state = PyEval_SaveThread();
    const bool ended =
        running.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
    try {
      PyEval_RestoreThread(state);
    } catch (const __cxxabiv1::__forced_unwind&) {
      // Python is exiting, and ends this daemon thread. Unwinding would touch Python's objects.
      job.is_cancelled_ = true;
      while (true) pause();
    }
    return ended;
  };
  try {
    while (!ends_soon()) {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      const double share_done = job.share_done_;
      on_progress(share_done < 0 ? py::object(py::none()) : py::float_(share_done));
    }
  } catch (...) {
    job.is_cancelled_ = true;
    while (!ends_soon()) {
    }
    throw;
  }
  running.get();
}

void Job::ThrowIfCancelled() const {
  if (is_cancelled_) Fail("interrupted");
}

void Job::Report(double share_done) {
  share_done_ = share_done;
  ThrowIfCancelled();
}

}  // namespace hookline::python
