#include "algorithm/network/batch.hpp"

#include <cfloat>

namespace markov {

Batch::Batch(std::span<Stretch> pieces) {
    if (!std::ranges::is_sorted(pieces, std::greater(), &Stretch::length))
        std::ranges::stable_sort(pieces, std::greater(), &Stretch::length);
    for (Index step = 0; step < pieces.front().length(); ++step) {
        step_starts.push_back(size());
        for (auto piece = pieces.begin(); piece != pieces.end() && step < piece->length(); ++piece)
            rows.push_back(piece->begin + step);
    }
    step_starts.push_back(size());
}

Index piece_length(const Network &network, Index span) {
    constexpr Index unlimited = Index{1} << 60;
    if (!network.has(Layer::Kind::recurrent))
        return 1;
    return span > 0 ? std::min(span, unlimited) : unlimited;
}

Feed::Feed(Calculator &calculator, const Examples &examples, const Targets *targets, Stretch range)
    : calculator_(calculator), examples_(examples), first_target_(range.begin) {
    const Data &data = examples.data.value;
    // An activation could hide the infinity that such a value would become.
    if (calculator.precision() == Precision::float32 &&
        std::max(-data.range().least, data.range().most) > FLT_MAX)
        data.reject_first([](double value) { return std::abs(value) > FLT_MAX; },
                          "float32 cannot hold it; scale the inputs down, or use float64");
    const ArrayView &values = data.values();
    if (examples.is_kept) {
        const Home home = calculator.home();
        inputs_ = examples.data.copies.get<std::unique_ptr<Table>>(
            home.owner, home.variant, [&] { return calculator.hold(values, 0, values.rows()); });
    } else {
        first_input_ = std::max<Index>(range.begin - examples.before, 0);
        const Index end = std::min(range.end + examples.after, values.rows());
        inputs_ = std::make_shared<std::unique_ptr<Table>>(
            calculator.hold(values, first_input_, end - first_input_));
    }
    if (targets != nullptr)
        targets_ = calculator.hold(targets->values(), range.begin, range.length());
}

void Feed::append_window(Index row, std::vector<Index> &picks) const {
    if (examples_.window() == 1)
        return picks.push_back(row - first_input_);
    const Stretch &own = *std::ranges::upper_bound(examples_.stretches, row, {}, &Stretch::end);
    for (Index other = row - examples_.before; other <= row + examples_.after; ++other)
        picks.push_back(std::clamp(other, own.begin, own.end - 1) - first_input_);
}

void Feed::prepare(std::span<Batch> batches) {
    std::vector<Index> picks;
    for (Batch &batch : batches) {
        batch.input_picks = std::ssize(picks);
        for (const Index row : batch.rows)
            append_window(row, picks);
        batch.target_picks = std::ssize(picks);
        for (Index at = 0; targets_ && at < batch.size(); ++at)
            picks.push_back(batch.rows[at] - first_target_);
    }
    calculator_.set_picks(picks);
}

void Feed::gather_inputs(const Batch &batch, const Tensor &inputs) {
    const Index window = examples_.window();
    calculator_.gather(
        **inputs_, batch.input_picks,
        {inputs.storage, inputs.offset, inputs.rows * window, inputs.columns / window});
}

void Feed::gather_targets(const Batch &batch, const Tensor &targets) {
    calculator_.gather(*targets_, batch.target_picks, targets);
}

} // namespace markov
