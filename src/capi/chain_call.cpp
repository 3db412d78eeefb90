#include "capi/chain_call.hpp"

#include "algorithm/chain/method.hpp"
#include "algorithm/chain/weights.hpp"
#include "base/process.hpp"

namespace markov {

Index count_vectors(const ArrayView &start, Index states) {
    if (start.rank() == 2 && start.columns() == states)
        return start.rows();
    if (start.rank() != 1 || start.rows() != states)
        reject("start has shape ", shape_text(start.shape()), ", but the chain has ", states,
               " states, so it must be a vector of ", states, " or a matrix with ", states,
               " columns");
    return 1;
}

void require_fit(const ArrayView &output, const Shape &shape, std::span<const double> numbers) {
    output.require_shape(shape);
    if (const double largest = std::ranges::max(numbers); largest > output.largest_integer())
        reject("the type of ", output.name(), " cannot hold ", static_cast<Index>(largest));
}

void require_room_for_table(Index rows, Index columns, std::string_view what,
                            std::string_view advice) {
    constexpr double copies = 5;
    const double bytes =
        copies * sizeof(double) * static_cast<double>(rows) * static_cast<double>(columns);
    if (bytes > static_cast<double>(physical_memory_bytes()))
        fail(MARKOV_ERROR_OUT_OF_MEMORY, rows, " x ", columns, " ", what, " need ",
             static_cast<Index>(std::ceil(bytes / 1e9)),
             " GB, which is more than the machine has; ", advice);
}

std::vector<Index> read_states(const ArrayView &list, Index states) {
    std::vector<Index> listed;
    for (const double value : list.read_all()) {
        if (!(value >= 0 && value < static_cast<double>(states) && value == std::floor(value)))
            reject(list.place(std::ssize(listed)), " is ", value,
                   ", but a state must be a whole number from 0 to ", states - 1);
        listed.push_back(static_cast<Index>(value));
    }
    return listed;
}

void read_weights(const ArrayView &start, const ArrayView &output, std::span<double> weights,
                  const Workers &workers) {
    const Index states = output.columns();
    const ArrayView rows = start.as_matrix(output.rows(), states);
    const double largest = output.type() == MARKOV_FLOAT32 ? std::numeric_limits<float>::max()
                                                           : std::numeric_limits<double>::max();
    for (Index row = 0; row < rows.rows(); ++row) {
        const auto vector = weights.subspan(row * states, states);
        const double total = workers.sum_blocks(states, [&](Index begin, Index end) {
            bool is_sound = true;
            visit_type(rows.type(), [&]<class T>(T) {
                for (Index state = begin; state < end; ++state) {
                    vector[state] = static_cast<double>(load_element<T>(rows.address(row, state)));
                    is_sound &= vector[state] >= 0;
                }
            });
            return is_sound ? l1_norm(vector.subspan(begin, end - begin)) : not_a_number;
        });
        if (total <= largest)
            continue;
        require_weights(vector, start, row * states);
        reject("start", rows.rows() > 1 ? text("[", row, "]") : "", " sums to ", total,
               ", which is too large for the type of ", output.name());
    }
}

std::vector<double> read_weights(const ArrayView &start, const ArrayView &output) {
    std::vector<double> weights(output.size());
    read_weights(start, output, weights, {});
    return weights;
}

void write_weights(std::span<const double> weights, const ArrayView &output,
                   const Workers &workers) {
    const Index states = output.columns();
    for (Index row = 0; row < output.rows(); ++row)
        workers.for_each_block(states, 1, [&](Index begin, Index end) {
            visit_type(output.type(), [&]<class T>(T) {
                for (Index state = begin; state < end; ++state)
                    store_element(output.address(row, state),
                                  static_cast<T>(weights[row * states + state]));
            });
        });
}

ConvergeRules read_rules(const markov_converge_options &options) {
    if (options.method < MARKOV_CONVERGE_AUTO || options.method > MARKOV_CONVERGE_ITERATION)
        reject("options.method is ", options.method, ", which is no markov_converge_method");
    if (!(options.tolerance >= 0 && options.tolerance < infinity))
        reject("options.tolerance is ", options.tolerance, ", but must be finite and not negative");
    if (options.max_steps < 0)
        reject("options.max_steps is ", options.max_steps, ", but must not be negative");
    ConvergeRules rules{static_cast<markov_converge_method>(options.method)};
    rules.counts_rounding = options.tolerance > 0;
    if (options.tolerance > 0)
        rules.tolerance = options.tolerance;
    if (options.max_steps > 0)
        rules.most_products = options.max_steps;
    return rules;
}

Workload workload_of(const Chain &chain, const ConvergeRules &rules) {
    return may_iterate(chain.states(), rules) ? repeated_products(chain.links().value) : Workload();
}

markov_converge_report converge_report_of(const Convergence &convergence, bool is_periodic) {
    markov_converge_report value{};
    value.converged = convergence.converged ? 1 : 0;
    value.method = convergence.method;
    value.periodic = is_periodic ? 1 : 0;
    value.steps = convergence.products;
    value.residual = convergence.residual;
    value.error_estimate = convergence.error_estimate;
    return value;
}

} // namespace markov
