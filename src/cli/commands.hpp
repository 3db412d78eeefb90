// A command prints nothing until its work is done, so one that fails prints no result. It returns a
// short result, and writes a long one to an Output.
#pragma once

#include "cli/arguments.hpp"

namespace markov::cli {

std::string fit(const Arguments &arguments);

std::string score(const Arguments &arguments);
std::string decode(const Arguments &arguments);
std::string filter(const Arguments &arguments);
std::string smooth(const Arguments &arguments);
std::string residuals(const Arguments &arguments);
std::string follow(const Arguments &arguments);
std::string forecast(const Arguments &arguments);
std::string sample(const Arguments &arguments);
std::string write_report(const Arguments &arguments);

std::string step(const Arguments &arguments);
std::string converge(const Arguments &arguments);
std::string analyze(const Arguments &arguments);
std::string estimate(const Arguments &arguments);
std::string simulate(const Arguments &arguments);

std::string devices(const Arguments &arguments);

} // namespace markov::cli
