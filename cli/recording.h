#pragma once

// What the commands that record have in common.

#include <string>
#include <vector>

#include "command.h"
#include "hookline/db/import.h"
#include "hookline/recorder/record.h"

namespace hookline::cli {

// `others` followed by those that choose functions and how much to keep, which set `options`.
std::vector<Option> WithRecorderOptions(std::vector<Option> others, recorder::Options& options);

// Makes it a flight recorder, unless it is one.
recorder::FlightOptions& FlightOf(recorder::Options& options);

// Adds the frames, and has notices go to standard error.
void CompleteOptions(recorder::Options& options, const db::FrameRule& frames);

bool ParseOnOff(const std::string& text, std::string_view option);

void TellTotals(const recorder::Totals& totals, const std::string& output);

}  // namespace hookline::cli
