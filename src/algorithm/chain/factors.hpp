// The factors of dense_factors.hpp for a subchain: in sparse rows at first, and dense for the rest.
#pragma once

#include "algorithm/chain/dense_factors.hpp"
#include "algorithm/chain/ordering.hpp"

namespace markov {

enum class Unknown { rewards, visits };

/// Its rows and columns are the ordering's places.
template <class Number>
class Factors {
public:
    Factors(const HostContext &context, const Subchain &chain, const Ordering &ordering);

    /// As solve_rewards() or solve_visits(), for rows without gaps.
    template <class Value>
    void solve(const HostContext &context, Unknown unknown, MatrixView<Value> values) const;

    /// Whether a link or an entry is so small that a product of two may have lost digits.
    bool may_have_underflowed(const Subchain &chain) const;

private:
    struct Rows {
        RecycledVector<Index> starts{0};
        RecycledVector<std::int32_t> columns;
        RecycledVector<Number> values;

        void add(Index column, Number value) {
            columns.push_back(static_cast<std::int32_t>(column));
            values.push_back(value);
        }
        void end_row() { starts.push_back(std::ssize(values)); }

        template <class Visit>
        void for_each(Index row, const Visit &visit) const {
            for (Index entry = starts[row], end = starts[row + 1]; entry < end; ++entry)
                visit(columns[entry], values[entry]);
        }
    };

    void read_dense(const HostContext &context, const Subchain &chain, const Ordering &ordering);
    void eliminate_sparse(const HostContext &context, const Subchain &chain,
                          const Ordering &ordering);

    Index sparse_places_;
    /// L in the sparse columns, for every row. U, its way out, and D, for the sparse rows.
    Rows entering_;
    Rows onward_;
    RecycledVector<Number> outward_;
    RecycledVector<Number> leaving_;
    Matrix<Number> dense_;
};

} // namespace markov
