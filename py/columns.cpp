#include "columns.h"

#include <bit>
#include <utility>

#include "conversions.h"

namespace hookline::python {

namespace py = pybind11;

void ColumnBuilder::Append(const db::Value& value) {
  int64_t word = 0;
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    word = *integer;
  } else if (const auto* real = std::get_if<double>(&value)) {
    word = std::bit_cast<int64_t>(*real);
  } else if (!std::holds_alternative<std::monostate>(value)) {
    const auto* text = std::get_if<std::string>(&value);
    word = std::ssize(strings_);
    if (text != nullptr) word = text_codes_.try_emplace(*text, word).first->second;
    if (word == std::ssize(strings_)) strings_.push_back(value);
  }
  *kinds_.Extend<uint8_t>(1) = value.index();
  *words_.Extend<int64_t>(1) = word;
}

py::tuple ColumnBuilder::Finish(const std::string& name) && {
  py::list strings;
  for (const db::Value& value : strings_) {
    const auto* blob = std::get_if<db::Blob>(&value);
    strings.append(blob != nullptr ? py::object(py::bytes(blob->bytes))
                                   : ToText(std::get<std::string>(value)));
  }
  return py::make_tuple(ToText(name), std::move(kinds_).ToArray(py::dtype::of<uint8_t>()),
                        std::move(words_).ToArray(py::dtype::of<int64_t>()), strings);
}

Columns::Columns(db::Table& table, size_t most_rows, const Job& job)
    : names_(table.columns), builders_(names_.size()) {
  db::Row row;
  for (size_t count = 0; count < most_rows && table.next(row); ++count) {
    Append(row);
    job.ThrowIfCancelled();
  }
}

Columns::Columns(const db::Section& section) : names_(section.columns), builders_(names_.size()) {
  for (const db::Row& row : section.rows) Append(row);
}

void Columns::Append(const db::Row& row) {
  for (size_t i = 0; i < builders_.size(); ++i) builders_[i].Append(row.at(i));
}

py::list Columns::Finish() && {
  py::list columns;
  for (size_t i = 0; i < names_.size(); ++i) {
    columns.append(std::move(builders_[i]).Finish(names_[i]));
  }
  return columns;
}

}  // namespace hookline::python
