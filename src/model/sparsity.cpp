#include "model/sparsity.hpp"

#include "model/checked_vectors.hpp"

#include <algorithm>

namespace markov {
namespace {

std::vector<Index> read_starts(const ArrayView &source, const ArrayView &targets) {
    const Index states = source.size() - 1;
    if (states < 1 || states > most_sparse_states)
        reject(source.name(), " has ", source.size(), " entries, but must have one more than the ",
               "states, which must be from 1 to ", most_sparse_states);
    auto starts = read_up_to<Index>(source, targets.size(), {});
    if (starts.front() != 0)
        reject(source.place(0), " is ", starts.front(), ", but must be 0");
    if (starts.back() != targets.size())
        reject(source.place(states), " is ", starts.back(), ", but must be ", targets.size(),
               ", the length of ", targets.name());
    for (Index from = 0; from < states; ++from)
        if (starts[from + 1] <= starts[from])
            reject(source.place(from + 1), " is ", starts[from + 1], ", after ", starts[from],
                   ", so row ", from, " is empty; but every state needs a transition");
    return starts;
}

} // namespace

Index Sparsity::find(Index from, Index to) const {
    const auto end = targets.begin() + starts[from + 1];
    const auto found = std::lower_bound(targets.begin() + starts[from], end, to);
    return found != end && *found == to ? found - targets.begin() : -1;
}

void Sparsity::describe(std::vector<Parameter> &parameters) const {
    parameters.push_back(
        {std::string(starts_name), {std::ssize(starts)}, {starts.begin(), starts.end()}});
    parameters.push_back(
        {std::string(targets_name), {std::ssize(targets)}, {targets.begin(), targets.end()}});
}

Sparsity read_sparsity(const ArrayView &starts, const ArrayView &targets) {
    Sparsity sparsity{read_starts(starts, targets), {}};
    sparsity.targets = read_up_to<std::int32_t>(targets, sparsity.states() - 1, {});
    for (Index from = 0; from < sparsity.states(); ++from)
        for (Index entry = sparsity.starts[from] + 1; entry < sparsity.starts[from + 1]; ++entry)
            if (sparsity.targets[entry] <= sparsity.targets[entry - 1])
                reject(targets.place(entry), " is ", sparsity.targets[entry], ", after ",
                       sparsity.targets[entry - 1], ", but the targets of row ", from,
                       " must ascend without repeats");
    return sparsity;
}

std::shared_ptr<const Sparsity> take_sparsity(GivenParameters &given) {
    if (!given.has(starts_name) && !given.has(targets_name))
        return nullptr;
    const ArrayView starts = given.take(starts_name);
    return std::make_shared<Sparsity>(read_sparsity(starts, given.take(targets_name)));
}

} // namespace markov
