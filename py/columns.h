#pragma once

// Rows become columns without the GIL, and without a Python object for each row.

#include <pybind11/pybind11.h>

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "buffer.h"
#include "hookline/db/results.h"
#include "hookline/db/views.h"
#include "job.h"

namespace hookline::python {

class ColumnBuilder {
 public:
  void Append(const db::Value& value);
  // `Column` in _core.pyi. Needs the GIL.
  pybind11::tuple Finish(const std::string& name) &&;

 private:
  // For each row: its index in `db::Value`, and the number's bits or the string's code.
  Buffer kinds_;
  Buffer words_;
  std::unordered_map<std::string, int64_t> text_codes_;
  std::vector<db::Value> strings_;
};

class Columns {
 public:
  // Takes the table's next rows.
  Columns(db::Table& table, size_t most_rows, const Job& job);
  explicit Columns(const db::Section& section);

  // Needs the GIL.
  pybind11::list Finish() &&;

 private:
  void Append(const db::Row& row);

  std::vector<std::string> names_;
  std::vector<ColumnBuilder> builders_;
};

}  // namespace hookline::python
