#include "algorithm/chain/chain.hpp"

#include "algorithm/chain/structure.hpp"
#include "model/names.hpp"

namespace markov {
namespace {

std::unique_ptr<const Resident<Transitions>> add_hubs(const Transitions &links,
                                                      const Jumps &jumps) {
    const Index states = links.states();
    auto sparsity = std::make_shared<Sparsity>();
    std::vector<double> values;
    const Index most_entries = links.entries() + 2 * states * std::ssize(jumps.kinds);
    sparsity->targets.reserve(most_entries);
    values.reserve(most_entries);
    const auto add = [&](Index to, double probability) {
        if (probability > 0) {
            sparsity->targets.push_back(static_cast<std::int32_t>(to));
            values.push_back(probability);
        }
    };
    sparsity->starts.push_back(0);
    for (Index from = 0; from < states; ++from) {
        links.for_each_in_row(from, [&](Index to, double probability, Index) {
            add(to, jumps.follow[from] * probability);
        });
        for (Index hub = 0; hub < std::ssize(jumps.kinds); ++hub)
            add(states + hub, jumps.kinds[hub].chances[from]);
        sparsity->starts.push_back(std::ssize(values));
    }
    for (const Jump &jump : jumps.kinds) {
        for (Index to = 0; to < states; ++to)
            add(to, jump.landing[to]);
        sparsity->starts.push_back(std::ssize(values));
    }
    return std::make_unique<Resident<Transitions>>(
        std::move(sparsity),
        ArrayView(values.data(), MARKOV_FLOAT64, {std::ssize(values)}, "graph"),
        Transitions::Reading{.workers = links.workers()});
}

} // namespace

Chain::Chain(Walk walk, std::vector<std::string> names, std::optional<Evidence> evidence)
    : walk_(std::move(walk)), names_(std::move(names)), evidence_(std::move(evidence)) {}

const Resident<Transitions> &Chain::graph() const {
    return jumps().empty() ? links()
                           : *graph_.get([this] { return add_hubs(links().value, jumps()); });
}

const Classes &Chain::classes() const {
    return *classes_.get([this] { return find_classes(*this, nullptr); });
}

void Chain::read_row(Index from, double *row) const {
    links().value.read_row(from, row);
    jumps().apply_to_row(from, std::span(row, states()));
}

Index Chain::find(std::string_view name) const {
    const auto &known = states_by_name_.get([this] {
        std::unordered_map<std::string_view, Index> states(names_.size());
        for (Index state = 0; state < std::ssize(names_); ++state)
            states.emplace(names_[state], state);
        return states;
    });
    const auto found = known.find(name);
    if (found == known.end())
        reject("no state is named \"", name, "\"",
               names_.empty() ? ": the states have no names" : "");
    return found->second;
}

std::string Chain::mention(Index state) const {
    return mention_state(names_, state);
}

} // namespace markov
