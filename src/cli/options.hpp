// The pieces from which the commands' options are declared.
#pragma once

#include "cli/arguments.hpp"
#include "cli/messages.hpp"

#include <CLI/CLI.hpp>

#include <charconv>

namespace markov::cli {

/// CLI11's own conversion reads 010 as eight and wraps -1 around.
template <class Integer>
Integer parse_integer(const std::string &name, const std::string &text, int least) {
    Integer value = 0;
    const char *const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end || std::cmp_less(value, least))
        throw UsageError(name + ": " + quote(text) + " is not a whole number from " +
                         std::to_string(least) + " to " +
                         std::to_string(std::numeric_limits<Integer>::max()));
    return value;
}

template <class Integer>
CLI::Option *add_integer(CLI::App &app, const std::string &name, Integer &value, int least,
                         const std::string &help) {
    const auto convert = [&value, name, least](const std::string &text) {
        value = parse_integer<Integer>(name, text, least);
    };
    return app.add_option_function<std::string>(name, convert, help)->type_name("N");
}

/// The numbers that an option takes, and those in words.
struct Range {
    bool (*holds)(double);
    const char *description;
};

inline constexpr Range positive{[](double value) { return value > 0; }, "a positive number"};
inline constexpr Range not_negative{[](double value) { return value >= 0; }, "a number from 0 up"};
inline constexpr Range below_one{[](double value) { return value > 0 && value < 1; },
                                 "a number between 0 and 1"};
inline constexpr Range up_to_one{[](double value) { return value > 0 && value <= 1; },
                                 "a number above 0 and up to 1"};

void add_number(CLI::App &sub, const std::string &name, double &value, Range range,
                const std::string &help);

/// An option whose choices are in the order of the enumeration's values.
template <class Enumeration>
void add_choice(CLI::App &app, const std::string &name, Enumeration &value,
                const std::vector<std::string> &choices, const std::string &help) {
    const auto convert = [&value, choices](const std::string &text) {
        value = static_cast<Enumeration>(std::ranges::find(choices, text) - choices.begin());
    };
    app.add_option_function<std::string>(name, convert, help)->check(CLI::IsMember(choices));
}

/// A command with the options that all have.
CLI::App &add_command(CLI::App &app, Arguments &arguments, const std::string &name,
                      std::string (*command)(const Arguments &), const std::string &help);

/// The options of every command that reads a table.
void add_reading_options(CLI::App &sub, Arguments &arguments);

/// DATA, and the options that say what to take from it.
void add_data_options(CLI::App &sub, Arguments &arguments, const std::string &default_columns);

void add_inference_commands(CLI::App &app, Arguments &arguments);

/// --transform and --reverse.
void add_series_options(CLI::App &sub, Arguments &arguments);

/// More data files, and --mpi.
void add_job_options(CLI::App &sub, Arguments &arguments);

/// --start, and the options of checkpoints.
void add_continuing_options(CLI::App &sub, Arguments &arguments);

void add_chain_commands(CLI::App &app, Arguments &arguments);

} // namespace markov::cli
