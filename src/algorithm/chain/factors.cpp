#include "algorithm/chain/factors.hpp"

#include <utility>

namespace markov {

template <class Number>
Factors<Number>::Factors(const HostContext &context, const Subchain &chain,
                         const Ordering &ordering)
    : sparse_places_(ordering.sparse_places),
      dense_(chain.size() - sparse_places_, chain.size() - sparse_places_ + 1) {
    if (sparse_places_ == 0)
        read_dense(context, chain, ordering);
    else
        eliminate_sparse(context, chain, ordering);
    factor_dense(context, dense_.view());
}

template <class Number>
void Factors<Number>::read_dense(const HostContext &context, const Subchain &chain,
                                 const Ordering &ordering) {
    constexpr Index band = 128;
    const Index size = chain.size();
    context.pool.run(divide_up(size, band), context.progress, [&](Index task) {
        for (Index from = task * band; from < std::min(size, (task + 1) * band); ++from) {
            Number *const row = &dense_.view()(ordering.place_of(from), 0);
            row[size] = Number(chain.for_each_link(from, [&](Index to, double probability) {
                row[ordering.place_of(to)] = Number(probability);
            }));
        }
        context.progress.poll();
    });
}

/// Row by row, sends on what a state gives to the earlier sparse places.
template <class Number>
void Factors<Number>::eliminate_sparse(const HostContext &context, const Subchain &chain,
                                       const Ordering &ordering) {
    constexpr Index work_between_polls = 1 << 16;
    const Index size = chain.size();
    RecycledVector<Number> row(size);
    RecycledVector<std::int32_t> seen_from(size, -1);
    // The earlier places that the row reaches, each after its parent; and the later ones.
    RecycledVector<std::int32_t> earlier;
    RecycledVector<std::int32_t> later;
    Index work = 0;
    entering_.starts.reserve(size + 1);
    onward_.starts.reserve(sparse_places_ + 1);
    outward_.reserve(sparse_places_);
    leaving_.reserve(sparse_places_);
    for (std::int32_t place = 0; place < size; ++place) {
        const bool is_sparse = place < sparse_places_;
        const Index end = std::min<Index>(place, sparse_places_);
        const auto note_later = [&](std::int32_t to) {
            if (to > place && std::exchange(seen_from[to], place) != place)
                later.push_back(to);
        };
        earlier.clear();
        later.clear();
        Number outward(chain.for_each_link(ordering.states[place], [&](Index state, double value) {
            std::int32_t to = ordering.places[state];
            row[to] = Number(value);
            if (is_sparse)
                note_later(to);
            const Index known = std::ssize(earlier);
            for (; to < end && std::exchange(seen_from[to], place) != place;
                 to = ordering.parents[to])
                earlier.push_back(to);
            std::reverse(earlier.begin() + known, earlier.end());
        }));

        for (auto next = earlier.rbegin(); next != earlier.rend(); ++next) {
            const Number entering = std::exchange(row[*next], Number());
            if (!static_cast<bool>(entering))
                continue;
            entering_.add(*next, entering);
            outward += entering * outward_[*next];
            onward_.for_each(*next, [&](Index to, Number value) { row[to] += entering * value; });
            if (is_sparse)
                for (Index entry = onward_.starts[*next + 1] - 1;
                     entry >= onward_.starts[*next] && onward_.columns[entry] > place; --entry)
                    note_later(onward_.columns[entry]);
            work += onward_.starts[*next + 1] - onward_.starts[*next];
        }
        entering_.end_row();
        row[place] = Number();

        if (is_sparse) {
            std::ranges::sort(later);
            Number leaving = outward;
            for (const Index to : later)
                leaving += row[to];
            for (const Index to : later)
                onward_.add(to, std::exchange(row[to], Number()) / leaving);
            onward_.end_row();
            outward_.push_back(outward / leaving);
            leaving_.push_back(leaving);
        } else {
            Number *const target = &dense_.view()(place - sparse_places_, 0);
            std::swap_ranges(row.begin() + sparse_places_, row.end(), target);
            target[size - sparse_places_] = outward;
        }
        if (++work > work_between_polls)
            context.progress.add_work(sparse_slowness * std::exchange(work, 0));
    }
}

template <class Number>
template <class Value>
void Factors<Number>::solve(const HostContext &context, Unknown unknown,
                            MatrixView<Value> values) const {
    const auto add = [&](Index to, Number factor, Index from) {
        Value *const target = &values(to, 0);
        const Value *const source = &values(from, 0);
        for (Index column = 0; column < values.columns; ++column)
            target[column] += factor * source[column];
    };
    const auto gather = [&](const Rows &rows, Index place) {
        rows.for_each(place, [&](Index other, Number factor) { add(place, factor, other); });
    };
    const auto scatter = [&](const Rows &rows, Index place) {
        rows.for_each(place, [&](Index other, Number factor) { add(other, factor, place); });
    };
    const auto divide = [&](Index place) {
        for (Index column = 0; place < sparse_places_ && column < values.columns; ++column)
            values(place, column) = values(place, column) / leaving_[place];
    };
    const Index entering_rows = std::ssize(entering_.starts) - 1;
    const auto rest = values.row_range(sparse_places_, values.rows - sparse_places_);
    if (unknown == Unknown::rewards) {
        for (Index place = 0; place < entering_rows; ++place) {
            gather(entering_, place);
            divide(place);
        }
        solve_rewards<Number>(context, dense_.view(), rest);
        for (Index place = sparse_places_; place-- > 0;)
            gather(onward_, place);
    } else {
        for (Index place = 0; place < sparse_places_; ++place)
            scatter(onward_, place);
        solve_visits<Number>(context, dense_.view(), rest);
        for (Index place = entering_rows; place-- > 0;) {
            divide(place);
            scatter(entering_, place);
        }
    }
    context.progress.poll();
}

template <class Number>
bool Factors<Number>::may_have_underflowed(const Subchain &chain) const {
    const auto is_tiny = [](auto value) {
        return static_cast<bool>(value) && !(static_cast<double>(value) > 1e-150);
    };
    const auto has_tiny = [&](std::span<const Number> values) {
        return std::ranges::any_of(values, is_tiny);
    };
    for (Index from = 0; from < chain.size(); ++from) {
        bool found = false;
        const double outward = chain.for_each_link(
            from, [&](Index, double value) { found = found || is_tiny(value); });
        if (found || is_tiny(outward))
            return true;
    }
    const auto dense = dense_.view();
    return has_tiny(entering_.values) || has_tiny(onward_.values) || has_tiny(outward_) ||
           has_tiny({dense.data, dense.data + dense.rows * dense.columns});
}

template class Factors<double>;
template class Factors<WideNumber>;
template void Factors<double>::solve(const HostContext &, Unknown, MatrixView<double>) const;
template void Factors<double>::solve(const HostContext &, Unknown, MatrixView<WideNumber>) const;
template void Factors<WideNumber>::solve(const HostContext &, Unknown,
                                         MatrixView<WideNumber>) const;

} // namespace markov
