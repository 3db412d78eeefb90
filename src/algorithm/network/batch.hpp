// Laying pieces of sequences side by side, and fetching their rows.
#pragma once

#include "algorithm/network/examples.hpp"
#include "backend/calculator.hpp"

namespace markov {

/// The first row of every piece, then the second, and so on. The longest pieces come first, so
/// those that go on are the first rows of each step, and nothing is padded.
struct Batch {
    /// Sorts the pieces.
    explicit Batch(std::span<Stretch> pieces);

    Index size() const { return std::ssize(rows); }

    /// Their numbers in the data.
    std::vector<Index> rows;
    /// Where each step begins among them, and then their count.
    std::vector<Index> step_starts;
    /// Where a Feed has put the picks of its inputs and of its targets.
    Index input_picks = 0;
    Index target_picks = 0;
};

/// The most rows in a piece: one, unless the network remembers. A `span` of 0 is no limit.
Index piece_length(const Network &network, Index span = 0);

/// Calls visit(piece) for the pieces of all stretches, in order.
template <class Visit>
void for_each_piece(const Examples &examples, Index length, const Visit &visit) {
    for (const Stretch &stretch : examples.stretches)
        for (Index begin = stretch.begin; begin < stretch.end; begin += length)
            visit(Stretch{begin, begin + std::min(length, stretch.end - begin)});
}

/// Holds some rows of the examples, and of their targets if there are any, on a back end.
class Feed {
public:
    /// Batches may have the rows of `range`.
    Feed(Calculator &calculator, const Examples &examples, const Targets *targets, Stretch range);

    /// Makes these the batches that can be gathered.
    void prepare(std::span<Batch> batches);
    void gather_inputs(const Batch &batch, const Tensor &inputs);
    void gather_targets(const Batch &batch, const Tensor &targets);

private:
    void append_window(Index row, std::vector<Index> &picks) const;

    Calculator &calculator_;
    const Examples &examples_;
    /// The data's row that each table begins with.
    Index first_input_ = 0;
    Index first_target_;
    std::shared_ptr<const std::unique_ptr<Table>> inputs_;
    std::unique_ptr<Table> targets_;
};

} // namespace markov
