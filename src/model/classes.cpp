#include "model/classes.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

using Small = std::int32_t;
constexpr Small none = -1;

/// Counts visits to states, and passes them on to any Progress in batches.
class VisitCounter {
public:
    explicit VisitCounter(Progress *progress) : progress_(progress) {}

    void add() {
        constexpr Index batch = 256;
        if (progress_ != nullptr && ++visits_ % batch == 0)
            progress_->add_work(batch);
    }

private:
    Progress *progress_;
    Index visits_ = 0;
};

/// Classes numbered so that each comes after all that it can reach.
struct Components {
    Small count = 0;
    std::vector<Small> of_state;
    /// The time that the search's path took to each state.
    std::vector<Small> depths;
};

/// Tarjan's search, with its own stack so that long paths cannot overflow the thread's.
class ClassSearch {
public:
    ClassSearch(const Transitions &transitions, Index first_hub, Progress *progress)
        : transitions_(transitions), first_hub_(first_hub), visits_(progress),
          orders_(transitions.states(), none), found_{0, orders_, orders_} {}

    Components run() {
        for (Small root = 0; root < transitions_.states(); ++root) {
            if (orders_[root] == none)
                enter(root, 0);
            while (!path_.empty())
                advance();
        }
        return std::move(found_);
    }

private:
    /// The order of a state whose class is known: too late to be anyone's earliest.
    static constexpr Small assigned = std::numeric_limits<Small>::max();

    struct Visit {
        Small state;
        Small earliest_reached;
        Index next_entry;
    };

    void enter(Small state, Small depth) {
        visits_.add();
        orders_[state] = entered_++;
        found_.depths[state] = depth;
        path_.push_back({state, orders_[state], transitions_.first_entry(state)});
        unassigned_.push_back(state);
    }

    bool is_possible(Index from, Index entry) const {
        double probability = 0;
        transitions_.read_entries(from, entry, {&probability, 1});
        return probability > 0;
    }

    void advance() {
        auto &[state, earliest, next_entry] = path_.back();
        for (const Index end = transitions_.first_entry(state + 1); next_entry < end;) {
            const Index entry = next_entry++;
            const auto to = static_cast<Small>(transitions_.target(state, entry));
            if (orders_[to] >= earliest || !is_possible(state, entry))
                continue;
            if (orders_[to] == none)
                return enter(to, found_.depths[state] + (state < first_hub_ ? 1 : 0));
            earliest = orders_[to];
        }
        leave();
    }

    void leave() {
        visits_.add();
        const Visit left = path_.back();
        path_.pop_back();
        if (left.earliest_reached != orders_[left.state]) {
            Small &earliest = path_.back().earliest_reached;
            earliest = std::min(earliest, left.earliest_reached);
            return;
        }
        for (Small member = none; member != left.state; unassigned_.pop_back()) {
            member = unassigned_.back();
            orders_[member] = assigned;
            found_.of_state[member] = found_.count;
        }
        ++found_.count;
    }

    const Transitions &transitions_;
    Index first_hub_;
    VisitCounter visits_;
    std::vector<Small> orders_;
    Components found_;
    std::vector<Visit> path_;
    std::vector<Small> unassigned_;
    Small entered_ = 0;
};

} // namespace

Classes::Classes(const Transitions &transitions, Index hubs, Progress *progress) {
    const Index states = transitions.states();
    const Index first_hub = states - hubs;
    Components found = transitions.has_zeros()
                           ? ClassSearch(transitions, first_hub, progress).run()
                           : Components{1, std::vector<Small>(states), std::vector<Small>(states)};
    class_of_ = std::move(found.of_state);
    phases_ = std::move(found.depths);
    periods_.resize(found.count);
    std::vector<bool> is_open(found.count);
    VisitCounter visits(progress);
    // A class is a subtree of the search, so its period divides each inner edge's slip in depth.
    for (Index from = 0; from < states; ++from) {
        visits.add();
        const Small home = class_of_[from];
        Small &period = periods_[home];
        if (period == 1 && (found.count == 1 || is_open[home]))
            continue;
        const Small arrival = phases_[from] + (from < first_hub ? 1 : 0);
        transitions.for_each_in_row(from, [&](Index to, double, Index) {
            if (class_of_[to] != home)
                is_open[home] = true;
            else if (period != 1)
                period = std::gcd(period, arrival - phases_[to]);
        });
    }
    for (Index state = 0; state < states; ++state)
        phases_[state] %= std::max(periods_[class_of_[state]], 1);
    renumber(is_open);
    list_members();
}

void Classes::renumber(const std::vector<bool> &is_open) {
    closed_count_ = std::count(is_open.begin(), is_open.end(), false);
    Small next_closed = 0;
    auto next_open = static_cast<Small>(closed_count_);
    std::vector<Small> periods(count());
    downstream_first_.assign(count(), none);
    for (Small &group : class_of_) {
        Small &number = downstream_first_[group];
        if (number == none) {
            number = is_open[group] ? next_open++ : next_closed++;
            periods[number] = periods_[group];
        }
        group = number;
    }
    periods_ = std::move(periods);
}

void Classes::list_members() {
    starts_.resize(count() + 1);
    for (const Small group : class_of_)
        ++starts_[group];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(class_of_.size());
    for (Index state = std::ssize(class_of_) - 1; state >= 0; --state)
        members_[--starts_[class_of_[state]]] = state;
}

bool Classes::is_periodic() const {
    return std::any_of(periods_.begin(), periods_.begin() + closed_count_,
                       [](Small period) { return period > 1; });
}

} // namespace markov
