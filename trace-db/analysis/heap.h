// Reads the heap's tables, for any scope.
#pragma once

#include <string_view>

#include "analysis/heap_ledger.h"
#include "analysis/stack_tree.h"
#include "hookline/db/scope.h"

namespace hookline::db {

using HeapMeasure = format::HeapAmount HeapSums::*;

// What `Scope::samples` names, in lower case; null if that is not of the heap.
HeapMeasure HeapMeasureNamed(std::string_view name);

// Throws `Error` if the capture has no heap.
void RequireHeap(const Connection& connection);

// Over all processes of the scope, each with its own peak.
HeapSumsByStack HeapOf(const Database& database, const Scope& scope);

// With bytes as the amounts, and blocks as the counts.
StackAmounts HeapAmountsOf(const Database& database, const Scope& scope, HeapMeasure measure);

}  // namespace hookline::db
