#include "cli/chain_file.hpp"

#include "cli/edges.hpp"
#include "cli/matrix.hpp"
#include "cli/matrix_market.hpp"
#include "cli/messages.hpp"
#include "cli/npy.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"

namespace markov::cli {
namespace {

/// `create(options, &chain)` is the library's call.
template <class Create>
NamedChain create_chain(const Arguments &arguments, std::vector<std::string> labels,
                        const Create &create) {
    StateNames names{input_name(arguments.table_path), std::move(labels)};
    const auto pointers = c_strings(names.names);
    const std::vector<double> restart = names.distribution(arguments.restart);
    const markov_array restart_array = array_of(restart);
    auto options = sized<markov_chain_options>();
    options.normalise = true;
    options.damping = arguments.damping;
    options.restart = arguments.restart.empty() ? nullptr : &restart_array;
    options.dangling = arguments.dangling;
    options.state_names = pointers.data();
    options.state_name_count = names.count();
    markov_chain *created = nullptr;
    if (create(&options, &created) != MARKOV_OK) {
        const std::string message = markov_last_error();
        throw Failure(
            names.path + ": " + message +
            (message.ends_with("dangling states") ? " with --dangling, or give --damping" : ""));
    }
    Chain chain(created);
    const markov_chain_info info = describe(chain);
    return {std::move(chain), std::move(names), info};
}

NamedChain create(const Arguments &arguments, const Engine &engine, Matrix matrix) {
    const int64_t states = std::ssize(matrix.names);
    const markov_array array = markov_matrix(matrix.entries.data(), MARKOV_FLOAT64, states, states);
    return create_chain(arguments, std::move(matrix.names), [&](auto *options, auto **chain) {
        return markov_chain_create(engine.get(), &array, options, chain);
    });
}

NamedChain create(const Arguments &arguments, const Engine &engine, Edges edges) {
    const int64_t states = std::ssize(edges.names);
    const markov_array sources = array_of(edges.sources);
    const markov_array targets = array_of(edges.targets);
    const markov_array weights = array_of(edges.weights);
    return create_chain(arguments, std::move(edges.names), [&](auto *options, auto **chain) {
        return markov_chain_from_edges(engine.get(), states, &sources, &targets,
                                       edges.weights.empty() ? nullptr : &weights, options, chain);
    });
}

std::variant<Matrix, Edges> read_chain(const Arguments &arguments) {
    Source source(arguments.table_path);
    ReadOptions options = arguments.reading;
    const MatrixRules rules{arguments.normalise || arguments.edges, options.transpose};
    if (is_npy(source.head(8))) {
        if (arguments.edges)
            throw Failure(source.name() + ": a .npy file is read as a matrix, without --edges");
        return read_npy_matrix(source, options, rules);
    }
    source = std::move(source).as_text(options.encoding);
    if (is_matrix_market(source)) {
        refuse_skipping(source.name(), options, "a Matrix Market file");
        return read_matrix_market(source, rules);
    }
    if (!arguments.edges)
        return read_matrix(Table(std::move(source), options, Content::matrix), rules);
    if (options.header == ReadOptions::Header::automatic && !arguments.columns.empty() &&
        !arguments.columns[0].starts_with("column_"))
        options.header = ReadOptions::Header::yes;
    Edges edges = read_edges(Table(std::move(source), options, Content::edges), arguments.columns);
    if (options.transpose)
        std::swap(edges.sources, edges.targets);
    return edges;
}

void point_out_repairs(const Arguments &arguments, const markov_chain_info &info) {
    if (info.normalised_rows > 0 && !arguments.normalise)
        notice(input_name(arguments.table_path) + ": renormalised " +
               counted(info.normalised_rows, "row") + " that missed a sum of 1 by up to " +
               rounded(info.largest_miss, std::chars_format::general, 3));
    if (info.dangling_states > 0 && arguments.dangling == MARKOV_DANGLING_AUTO)
        notice(input_name(arguments.table_path) + ": the chain restarts from " +
               counted(info.dangling_states, "state") +
               " with no way out; choose another rule with --dangling");
    if (!arguments.restart.empty() && info.damping == 1 && info.dangling_states == 0)
        notice("--restart has no effect without --damping");
}

} // namespace

NamedChain load_chain(const Arguments &arguments) {
    const Engine engine = create_engine(arguments);
    NamedChain chain =
        std::visit([&](auto read) { return create(arguments, engine, std::move(read)); },
                   read_chain(arguments));
    point_out_repairs(arguments, chain.info);
    return chain;
}

markov_chain_info describe(const Chain &chain) {
    auto info = sized<markov_chain_info>();
    check(markov_chain_describe(chain.get(), &info));
    return info;
}

markov_converge_options converge_options(const Arguments &arguments) {
    auto options = with_progress<markov_converge_options>("solving");
    options.tolerance = arguments.tolerance;
    options.max_steps = arguments.max_steps;
    return options;
}

} // namespace markov::cli
