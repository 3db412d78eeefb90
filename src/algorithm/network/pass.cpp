#include "algorithm/network/pass.hpp"

#include <cfloat>

namespace markov {
namespace {

using Kind = Layer::Kind;

Factor transposed(const Tensor &tensor) {
    return {tensor, true};
}

} // namespace

Tensor hold_values(Calculator &calculator, const Network &network, Scratch &room) {
    if (calculator.precision() == Precision::float32)
        for (const Network::Place &place : network.places()) {
            const std::span values(&network.values()[place.offset], place.rows() * place.columns());
            const auto bad = std::ranges::find_if(
                values, [](double value) { return std::abs(value) > FLT_MAX; });
            if (bad != values.end())
                reject(ArrayView(values.data(), MARKOV_FLOAT64, place.shape, place.name)
                           .place(bad - values.begin()),
                       " is ", *bad, ", but float32 cannot hold it; use float64");
        }
    return network.values().empty() ? Tensor() : room.hold(calculator, network.values());
}

Pass::Pass(Calculator &calculator, Progress &progress, const Network &network, const Tensor &values,
           std::optional<Learning> learning)
    : calculator_(calculator), progress_(progress), network_(network), values_(values),
      learning_(learning), signals_(network.layers().size() + 1), signal_room_(signals_.size()) {}

Tensor Pass::part(const Tensor &whole, Index layer, Role role) const {
    const Network::Place &place = network_.place(layer, role);
    return {whole.storage, whole.offset + place.offset, place.rows(), place.columns()};
}

Tensor Pass::derivative(Index layer, Role role) const {
    return learning_ ? part(learning_->gradient, layer, role) : Tensor();
}

Norm Pass::norm_of(Index layer) const {
    Norm norm{.epsilon = network_.layers()[layer].epsilon,
              .scale = parameter(layer, Role::scale),
              .shift = parameter(layer, Role::shift)};
    if (network_.layers()[layer].kind == Kind::batch_norm) {
        norm.moments = learning_ ? Norm::Moments::of_batch : Norm::Moments::running;
        norm.running_mean = parameter(layer, Role::running_mean);
        norm.running_variance = parameter(layer, Role::running_variance);
        norm.running_rate = learning_ ? learning_->running_rate : 0;
    }
    return norm;
}

Tensor Pass::at_step(const Tensor &tensor, Index step) const {
    const auto &starts = batch_->step_starts;
    return tensor.row_range(starts[step], starts[step + 1] - starts[step]);
}

Tensor Pass::before_step(const Tensor &tensor, Index step) const {
    return tensor.row_range(batch_->step_starts[step - 1], at_step(tensor, step).rows);
}

/// Activations are retraced from their outputs, and the other layers from their inputs.
bool Pass::may_overwrite_input(Index layer) const {
    const auto &layers = network_.layers();
    const Kind before = layer > 0 ? layers[layer - 1].kind : Kind::dense;
    return layers[layer].kind == Kind::activation && before != Kind::activation &&
           before != Kind::recurrent;
}

Tensor Pass::forward(Feed &feed, const Batch &batch) {
    batch_ = &batch;
    signals_[0] = signal_room_[0].take(calculator_, batch.size(), network_.inputs());
    feed.gather_inputs(batch, signals_[0]);
    for (Index layer = 0; layer < std::ssize(network_.layers()); ++layer) {
        signals_[layer + 1] = may_overwrite_input(layer)
                                  ? signals_[layer]
                                  : signal_room_[layer + 1].take(calculator_, batch.size(),
                                                                 network_.layers()[layer].outputs);
        run_layer(layer);
    }
    return signals_.back();
}

void Pass::run_layer(Index layer) {
    const Layer &own = network_.layers()[layer];
    const Tensor &input = signals_[layer];
    const Tensor &output = signals_[layer + 1];
    if (own.kind == Kind::activation)
        return calculator_.activate(own.activation, input, output);
    if (own.kind == Kind::batch_norm || own.kind == Kind::layer_norm)
        return calculator_.normalise(norm_of(layer), input, output);
    calculator_.multiply({input}, {parameter(layer, Role::weights)}, parameter(layer, Role::biases),
                         output);
    if (own.kind == Kind::recurrent)
        run_steps(layer);
}

void Pass::run_steps(Index layer) {
    const Tensor &output = signals_[layer + 1];
    const Tensor weights = parameter(layer, Role::recurrent_weights);
    for (Index step = 0; step + 1 < std::ssize(batch_->step_starts); ++step) {
        const Tensor now = at_step(output, step);
        if (step > 0)
            calculator_.multiply({before_step(output, step)}, {weights}, now, now);
        calculator_.activate(network_.layers()[layer].activation, now, now);
        progress_.poll();
    }
}

Tensor Pass::compare(Feed &feed, Index target_columns, double weight) {
    const Index rows = batch_->size();
    const Tensor targets = target_room_.take(calculator_, rows, target_columns);
    const Tensor losses = loss_room_.take(calculator_, rows, 1);
    gradient_ = gradient_room_[0].take(calculator_, rows, network_.outputs());
    feed.gather_targets(*batch_, targets);
    calculator_.compare(network_.loss(), signals_.back(), targets, weight, losses, gradient_);
    return losses;
}

Tensor Pass::backward() {
    const Index first = learning_ ? network_.places().front().layer : 0;
    for (Index layer = std::ssize(network_.layers()) - 1; layer >= first; --layer)
        retrace_layer(layer, layer > first || !learning_);
    return learning_ ? Tensor() : gradient_;
}

void Pass::retrace_layer(Index layer, bool needs_input_gradient) {
    const Layer &own = network_.layers()[layer];
    if (own.kind == Kind::activation)
        return calculator_.activate_backward(own.activation, signals_[layer + 1], gradient_);
    if (own.kind == Kind::batch_norm || own.kind == Kind::layer_norm)
        return calculator_.normalise_backward(norm_of(layer), signals_[layer], gradient_,
                                              derivative(layer, Role::scale),
                                              derivative(layer, Role::shift));
    if (own.kind == Kind::recurrent)
        retrace_steps(layer);
    retrace_weights(layer, needs_input_gradient);
}

void Pass::retrace_steps(Index layer) {
    const Tensor &output = signals_[layer + 1];
    const Tensor weights = parameter(layer, Role::recurrent_weights);
    const Index steps = std::ssize(batch_->step_starts) - 1;
    for (Index step = steps - 1; step >= 0; --step) {
        const Tensor now = at_step(gradient_, step);
        calculator_.activate_backward(network_.layers()[layer].activation, at_step(output, step),
                                      now);
        if (step > 0) {
            const Tensor earlier = before_step(gradient_, step);
            calculator_.multiply({now}, transposed(weights), earlier, earlier);
        }
        progress_.poll();
    }
    if (!learning_)
        return;
    const Tensor sum = derivative(layer, Role::recurrent_weights);
    calculator_.clear(sum);
    // Until a piece ends, the rows that lead to successive steps adjoin, and share one product.
    for (Index step = 1; step < steps;) {
        Tensor earlier = before_step(output, step);
        Tensor later = at_step(gradient_, step);
        for (++step;
             step < steps && before_step(output, step).offset == earlier.offset + earlier.size();
             ++step)
            later.rows = earlier.rows += at_step(output, step).rows;
        calculator_.multiply(transposed(earlier), {later}, sum, sum);
    }
}

void Pass::retrace_weights(Index layer, bool needs_input_gradient) {
    const auto &layers = network_.layers();
    if (learning_) {
        calculator_.multiply(transposed(signals_[layer]), {gradient_}, {},
                             derivative(layer, Role::weights));
        // A batch's mean cancels these biases. Adam would scale the rounding noise that stands for
        // their derivative of 0 up to whole steps.
        const bool is_cancelled = layers[layer].kind == Kind::dense &&
                                  layer + 1 < std::ssize(layers) &&
                                  layers[layer + 1].kind == Kind::batch_norm;
        if (!is_cancelled)
            calculator_.sum_rows(gradient_, derivative(layer, Role::biases));
    }
    if (!needs_input_gradient)
        return;
    const Tensor next = gradient_room_[1].take(calculator_, gradient_.rows, layers[layer].inputs);
    calculator_.multiply({gradient_}, transposed(parameter(layer, Role::weights)), {}, next);
    std::swap(gradient_room_[0], gradient_room_[1]);
    gradient_ = next;
}

} // namespace markov
