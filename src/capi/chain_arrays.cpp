#include "algorithm/chain/intervals.hpp"
#include "capi/chain_call.hpp"

using namespace markov;

namespace {

void write_reals(const ArrayView &output, const Shape &shape, std::span<const double> values) {
    output.require_shape(shape);
    output.require_reals();
    output.write_all(values);
}

template <class Whole>
void write_whole_numbers(const ArrayView &output, const Shape &shape,
                         const std::vector<Whole> &numbers) {
    const std::vector<double> values(numbers.begin(), numbers.end());
    require_fit(output, shape, values);
    output.write_all(values);
}

void write_matrix(const Chain &chain, const markov_array *values) {
    const ArrayView output = real_matrix_output(values, "values", chain.states(), chain.states());
    std::vector<double> row(chain.states());
    for (Index from = 0; from < chain.states(); ++from) {
        chain.read_row(from, row.data());
        output.write_row(from, row.data());
    }
}

const Sparsity &required_sparsity(const Chain &chain, std::string_view name) {
    const Sparsity *sparsity = chain.links().value.sparsity();
    if (sparsity == nullptr)
        reject("the chain is dense, so it has no \"", name, "\"");
    return *sparsity;
}

const Evidence &required_evidence(const Chain &chain, std::string_view name) {
    const auto &evidence = chain.evidence();
    if (!evidence)
        reject("the chain was not estimated, so it has no \"", name, "\"");
    return *evidence;
}

} // namespace

markov_status markov_chain_get(const markov_chain *chain, const char *name,
                               const markov_array *values) {
    return guard([&] {
        const Chain &source = required(chain, "chain").value;
        const Transitions &links = source.links().value;
        const std::string_view wanted = &required(name, "name");
        const auto output = ArrayView::output(values, "values");
        if (wanted == "matrix")
            write_matrix(source, values);
        else if (wanted == "transitions")
            write_reals(output, links.shape(), links.read_entries());
        else if (wanted == starts_name)
            write_whole_numbers(output, {source.states() + 1},
                                required_sparsity(source, wanted).starts);
        else if (wanted == targets_name)
            write_whole_numbers(output, {links.entries()},
                                required_sparsity(source, wanted).targets);
        else if (wanted == "counts")
            write_whole_numbers(output, links.shape(), required_evidence(source, wanted).counts);
        else if (wanted == "departures")
            write_whole_numbers(output, {source.states()},
                                totals_by_row(links, required_evidence(source, wanted).counts));
        else if (wanted == "lower" || wanted == "upper")
            write_reals(output, links.shape(),
                        interval_ends(links, required_evidence(source, wanted),
                                      wanted == "lower" ? IntervalEnd::lower : IntervalEnd::upper));
        else
            reject("the chain has no array named \"", wanted, "\"");
    });
}
