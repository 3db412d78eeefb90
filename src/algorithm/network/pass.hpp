// One batch through the layers, and its derivatives back.
#pragma once

#include "algorithm/network/batch.hpp"
#include "algorithm/network/scratch.hpp"

namespace markov {

/// The network's values as one row in `room`, absent if it has none. Refuses one that the
/// calculator's precision cannot hold.
Tensor hold_values(Calculator &calculator, const Network &network, Scratch &room);

/// Each member after forward() works on that call's batch, which must live until then.
class Pass {
public:
    struct Learning {
        /// Receives the derivatives by the trainable values. It begins as zeros.
        Tensor gradient;
        double running_rate = 0;
    };

    /// `values` is one row, laid out as the network's. With `learning`, batch normalisation takes
    /// the batch's moments and moves the running ones there.
    Pass(Calculator &calculator, Progress &progress, const Network &network, const Tensor &values,
         std::optional<Learning> learning = std::nullopt);

    /// Returns the last layer's values.
    Tensor forward(Feed &feed, const Batch &batch);
    /// Returns `weight` times the loss of each row.
    Tensor compare(Feed &feed, Index target_columns, double weight);
    /// Follows compare(). Unless it is learning, it returns the derivatives by the inputs.
    Tensor backward();

private:
    using Role = Network::Role;

    Tensor part(const Tensor &whole, Index layer, Role role) const;
    Tensor parameter(Index layer, Role role) const { return part(values_, layer, role); }
    /// Absent unless it is learning.
    Tensor derivative(Index layer, Role role) const;
    Norm norm_of(Index layer) const;
    /// The rows of `tensor` at a step, and the rows at the step before that lead to them.
    Tensor at_step(const Tensor &tensor, Index step) const;
    Tensor before_step(const Tensor &tensor, Index step) const;

    bool may_overwrite_input(Index layer) const;
    void run_layer(Index layer);
    void run_steps(Index layer);
    void retrace_layer(Index layer, bool needs_input_gradient);
    void retrace_steps(Index layer);
    void retrace_weights(Index layer, bool needs_input_gradient);

    Calculator &calculator_;
    Progress &progress_;
    const Network &network_;
    Tensor values_;
    std::optional<Learning> learning_;
    const Batch *batch_ = nullptr;
    /// The input of each layer, and then the output of the last.
    std::vector<Tensor> signals_;
    std::vector<Scratch> signal_room_;
    Tensor gradient_;
    /// The first holds `gradient_`.
    std::array<Scratch, 2> gradient_room_;
    Scratch target_room_;
    Scratch loss_room_;
};

} // namespace markov
