#include "cli/options.hpp"

namespace markov::cli {

void add_series_options(CLI::App &sub, Arguments &arguments) {
    const std::vector<std::string> names{"none", "diff", "log", "log-return"};
    const auto convert = [&arguments, names](const std::string &text) {
        arguments.series.transform =
            static_cast<Transform>(std::ranges::find(names, text) - names.begin());
    };
    sub.add_option_function<std::string>(
           "--transform", convert,
           "Observe changes or logarithms, as suits prices; a model remembers it")
        ->check(CLI::IsMember(names));
    sub.add_flag("--reverse", arguments.series.reverse, "The file has its newest row first");
}

} // namespace markov::cli
