// The files that the tool reads. An input is the file itself, unless it begins with "!": each
// further character of that line then stands for an option, as set_option() says.
#include "targets.hpp"

#include "cli/chain_file.hpp"
#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/matrix_market.hpp"
#include "cli/messages.hpp"
#include "cli/npy.hpp"
#include "cli/series/fasta.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace markov::fuzz {
namespace {

using namespace cli;

struct Invocation {
    Arguments arguments;
    /// The index of a model_file(), if the data is for a model and not for a fit.
    std::optional<size_t> model;
};

template <class Choice>
void set_choice(Choice &choice, std::string_view letters, char letter) {
    if (const size_t at = letters.find(letter); at != std::string_view::npos)
        choice = static_cast<Choice>(at + 1);
}

void set_option(Invocation &invocation, char letter) {
    Arguments &arguments = invocation.arguments;
    ReadOptions &reading = arguments.reading;
    set_choice(reading.delimiter, ",;t|_1", letter);
    set_choice(reading.decimal, ".:", letter);
    set_choice(reading.header, "Hh", letter);
    set_choice(reading.blank_lines, "Bb", letter);
    set_choice(reading.comments, "#%", letter);
    switch (letter) {
    // clang-format off
    case 'k': reading.skip_lines = reading.skip_lines ? *reading.skip_lines + 1 : 0; break;
    case 'f': reading.skip_footer = reading.skip_footer ? *reading.skip_footer + 1 : 0; break;
    case '?': reading.missing = {"-9", "."}; break;
    case 'u': reading.encoding = "UTF-16LE"; break;
    case 'j': reading.encoding = "SHIFT_JIS"; break;
    case 'T': reading.transpose = true; break;
    case 'n': arguments.normalise = true; break;
    case 'p': arguments.damping = 0.5; break;
    case 'x': arguments.columns = {"x"}; break;
    case 'y': arguments.columns = {"x", "y"}; break;
    case '2': arguments.columns = {"column_2", "column_1"}; break;
    case 's': arguments.sequence = "s"; break;
    case 'l': arguments.labels = "l"; break;
    case 'v': arguments.covariates = {"v"}; break;
    case 'r': arguments.series.reverse = true; break;
    case 'd': arguments.series.transform = Transform::diff; break;
    case 'g': arguments.series.transform = Transform::log_return; break;
    case 'C': arguments.family = "categorical"; break;
    case 'L': arguments.family = "gamma,categorical"; break;
    case 'M': arguments.family = "multinomial"; break;
    case 'J': arguments.json = true; break;
    case 'X': case 'Y': case 'Z': invocation.model = letter - 'X'; break;
    default: break;
        // clang-format on
    }
}

const MemoryFile &model_file(size_t index) {
    const auto text = [](const std::string &rest) {
        return R"({"format": "libmarkov", "version": 1, "kind": "hmm", )" + rest + "}";
    };
    static const std::array<MemoryFile, 3> files{
        MemoryFile(text(R"("family": "gaussian", "column_names": ["x"],
            "parameters": {"transitions": [[1]], "means": [0], "covariances": [1]})")),
        MemoryFile(text(R"("family": "categorical", "symbol_names": ["A", "C", "t"],
            "parameters": {"transitions": [[1]], "probabilities": [[0.25, 0.25, 0.5]]})")),
        MemoryFile(text(R"-("family": "gaussian,categorical", "column_names": ["diff(x)", "y"],
            "symbol_names": ["a", "1"], "parameters": {"transitions": [[1]], "means_0": [0],
            "variances_0": [1], "probabilities_1": [[0.5, 0.5]]})-"))};
    return files[index];
}

/// Any exception but the tool's two is a finding.
template <class Read>
bool attempt(std::string_view input, const Read &read) {
    Invocation invocation;
    if (input.starts_with('!')) {
        const size_t end = std::min(input.find('\n'), input.size() - 1);
        for (const char letter : input.substr(0, end))
            set_option(invocation, letter);
        input.remove_prefix(end + 1);
    }
    const MemoryFile file(input);
    invocation.arguments.table_path = file.path();
    invocation.arguments.model_path = model_file(invocation.model.value_or(0)).path();
    invocation.arguments.device = "reference";
    invocation.arguments.threads = 1;
    static std::vector<std::string> notices;
    notices.clear();
    hold_notices(&notices);
    try {
        return read(invocation);
    } catch (const UsageError &) {
    } catch (const Failure &failure) {
        const std::string message = failure.what();
        require(!message.ends_with("out of memory") && !message.ends_with("was being read"),
                "the input is to blame for: " + message);
        require(message.find("/proc/self/fd/") != std::string::npos, "a file is named: " + message);
    }
    return false;
}

Input read_data(const Invocation &invocation) {
    if (!invocation.model)
        return read_input(invocation.arguments);
    static const auto models = [&] {
        std::array<Model, 3> loaded;
        for (size_t index = 0; index < loaded.size(); ++index) {
            markov_model *model = nullptr;
            check(markov_model_load(create_engine(invocation.arguments).get(),
                                    model_file(index).path().c_str(), &model));
            loaded[index].reset(model);
        }
        return loaded;
    }();
    return read_input(invocation.arguments, describe(models[*invocation.model]));
}

/// Reads a series, and visits its rows as an output would.
bool check_series(const Invocation &invocation) {
    const Input input = read_data(invocation);
    const Series &series = input.series;
    const DataFile &file = *input.source;
    require(std::cmp_equal(series.rows(), file.rows()) &&
                std::reduce(series.lengths.begin(), series.lengths.end()) == series.rows(),
            "the series has a row for each of the file's");
    for (size_t row = 0; row < file.rows(); ++row) {
        require(file.cells(row).size() == file.names().size(), "each column has a cell");
        for (size_t column = 0; column < series.columns.size(); ++column)
            require(!std::isinf(series.value(row, column)), "no value is infinite");
    }
    for (const auto *names : {&series.names, &series.symbols, &series.sequence_names})
        for (const std::string &name : *names)
            require(to_utf8(name, "UTF-8").has_value(), "this is UTF-8: " + name);
    input.label(0);
    require(file.place(0, series.columns[0]).starts_with(file.path()), "a place names the file");
    return true;
}

bool check_chain(const Invocation &invocation) {
    const NamedChain chain = load_chain(invocation.arguments);
    require(chain.names.count() == chain.info.states, "each state has a name");
    const std::vector<double> start = chain.names.distribution({});
    const std::vector<double> next(start.size());
    const markov_array from = array_of(start);
    const markov_array to = array_of(next);
    require(markov_step(chain.get(), &from, 1, nullptr, &to, nullptr) == MARKOV_OK &&
                std::abs(std::reduce(next.begin(), next.end()) - 1) < 1e-9,
            "a step keeps the total probability");
    return true;
}

Source source_of(const Invocation &invocation) {
    return Source(invocation.arguments.table_path);
}

Source text_of(const Invocation &invocation) {
    return source_of(invocation).as_text(invocation.arguments.reading.encoding);
}

/// Matrix Market may claim many states that have no entries, up to a limit, and each takes memory.
bool may_claim_many_states(const Source &source) {
    const std::string text = source.head(source.size());
    for (size_t at = 0; at < text.size(); ++at)
        if (is_digit(text[at]) || text[at] == '.') {
            char *end = nullptr;
            const double value = std::strtod(&text[at], &end);
            if (value > 2000 && value < 1.1e7)
                return true;
            at = std::max<size_t>(at + 1, end - text.data()) - 1;
        }
    return false;
}

bool check_table_of_chain(const Invocation &invocation) {
    return !is_matrix_market(text_of(invocation)) && check_chain(invocation);
}

} // namespace

bool read_table(std::string_view input) {
    return attempt(input, check_series);
}

bool follow_rows(std::string_view input) {
    return attempt(input, [](const Invocation &invocation) {
        follow(invocation.arguments);
        return true;
    });
}

bool read_fasta(std::string_view input) {
    return attempt(input, [](const Invocation &invocation) {
        return is_fasta(source_of(invocation)) && check_series(invocation);
    });
}

bool read_npy(std::string_view input) {
    const auto as = [&](auto check) {
        return attempt(input, [&](const Invocation &invocation) {
            return is_npy(source_of(invocation).head(8)) && check(invocation);
        });
    };
    const bool is_chain = as(check_chain);
    return as(check_series) || is_chain;
}

bool read_matrix(std::string_view input) {
    return attempt(input, check_table_of_chain);
}

bool read_edges(std::string_view input) {
    return attempt(input, [](Invocation &invocation) {
        invocation.arguments.edges = true;
        return check_table_of_chain(invocation);
    });
}

bool read_matrix_market(std::string_view input) {
    return attempt(input, [](const Invocation &invocation) {
        const Source text = text_of(invocation);
        return is_matrix_market(text) && !may_claim_many_states(text) && check_chain(invocation);
    });
}

} // namespace markov::fuzz
