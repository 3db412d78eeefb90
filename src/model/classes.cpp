#include "model/classes.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

constexpr Index none = -1;

/// Tarjan's search, with its own stack so that long paths cannot overflow the thread's.
class ClassSearch {
public:
    explicit ClassSearch(const Transitions &transitions)
        : transitions_(transitions), nodes_(transitions.states()) {}

    std::vector<CommunicatingClass> run() {
        for (Index root = 0; root < transitions_.states(); ++root) {
            if (nodes_[root].order == none)
                enter(root);
            while (!path_.empty())
                advance(path_.back());
        }
        find_exits_and_periods();
        return std::move(classes_);
    }

private:
    struct Node {
        Index order = none;
        Index earliest_reached = none;
        Index depth = 0;
        Index next_entry = 0;
        Index class_index = none;
    };

    void enter(Index state) {
        nodes_[state].order = nodes_[state].earliest_reached = entered_++;
        nodes_[state].depth = std::ssize(path_);
        nodes_[state].next_entry = transitions_.first_entry(state);
        path_.push_back(state);
        unassigned_.push_back(state);
    }

    void advance(Index state) {
        Node &node = nodes_[state];
        for (Index &entry = node.next_entry; entry < transitions_.first_entry(state + 1); ++entry) {
            const Index to = transitions_.target(state, entry);
            if (nodes_[to].class_index != none || transitions_.at(state, to) == 0)
                continue;
            if (nodes_[to].order == none)
                return enter(to); // This edge is seen again when `to` has finished.
            node.earliest_reached = std::min(node.earliest_reached, nodes_[to].earliest_reached);
        }
        path_.pop_back();
        if (node.earliest_reached != node.order)
            return;
        auto &states = classes_.emplace_back().states;
        do {
            states.push_back(unassigned_.back());
            unassigned_.pop_back();
            nodes_[states.back()].class_index = std::ssize(classes_) - 1;
        } while (states.back() != state);
        std::ranges::sort(states);
    }

    /// A class is a subtree of the search, so its period divides each inner edge's slip in depth.
    void find_exits_and_periods() {
        for (Index from = 0; from < transitions_.states(); ++from) {
            CommunicatingClass &home = classes_[nodes_[from].class_index];
            transitions_.for_each_in_row(from, [&](Index to, double, Index) {
                if (nodes_[to].class_index != nodes_[from].class_index)
                    home.is_closed = false;
                else if (home.period != 1)
                    home.period = std::gcd(home.period, nodes_[from].depth + 1 - nodes_[to].depth);
            });
        }
    }

    const Transitions &transitions_;
    std::vector<Node> nodes_;
    std::vector<Index> path_;
    std::vector<Index> unassigned_;
    std::vector<CommunicatingClass> classes_;
    Index entered_ = 0;
};

} // namespace

std::vector<CommunicatingClass> communicating_classes(const Transitions &transitions) {
    if (transitions.has_zeros())
        return ClassSearch(transitions).run();
    CommunicatingClass all{std::vector<Index>(transitions.states()), true, 1};
    std::iota(all.states.begin(), all.states.end(), 0);
    return {all};
}

} // namespace markov
