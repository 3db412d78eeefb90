#include "cli/options.hpp"

namespace markov::cli {
namespace {

void add_count(CLI::App &group, const std::string &name, std::optional<size_t> &value,
               const std::string &help) {
    const auto convert = [&value, name](const std::string &text) {
        value = parse_integer<uint32_t>(name, text, 0);
    };
    group.add_option_function<std::string>(name, convert, help)->type_name("N");
}

} // namespace

void add_reading_options(CLI::App &sub, Arguments &arguments) {
    ReadOptions &options = arguments.reading;
    const size_t others = sub.get_options().size();
    add_choice(sub, "--delimiter", options.delimiter,
               {"auto", "comma", "semicolon", "tab", "bar", "space", "none"},
               "What separates the cells");
    add_choice(sub, "--decimal", options.decimal, {"auto", "point", "comma"},
               "The decimal mark; the other one may separate thousands");
    add_choice(sub, "--header", options.header, {"auto", "yes", "no"},
               "Whether the table's first line names the columns");
    add_count(sub, "--skip-lines", options.skip_lines, "The lines above the table");
    add_count(sub, "--skip-footer", options.skip_footer, "The rows below the data, such as totals");
    add_choice(sub, "--blank-lines", options.blank_lines, {"auto", "missing", "skip"},
               "What a blank row among the data is (default: missing if there is one column)");
    add_choice(sub, "--comments", options.comments, {"auto", "skip", "none"},
               "Whether lines that begin with # or % are comments");
    sub.add_option("--missing", options.missing, "Another spelling of a missing value, as -999")
        ->allow_extra_args(false);
    sub.add_option("--encoding", options.encoding,
                   "As iconv names it (default: UTF-8, UTF-16 with a mark, else Windows-1252)");
    const auto all = sub.get_options();
    for (size_t index = others; index < all.size(); ++index)
        all[index]->group("The file's form (worked out unless given)");
}

} // namespace markov::cli
