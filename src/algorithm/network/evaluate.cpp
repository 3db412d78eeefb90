#include "algorithm/network/evaluate.hpp"

#include "algorithm/network/pass.hpp"

namespace markov {
namespace {

/// Enough to repay a device's launches, and few enough for a processor's caches.
Index rows_per_batch(const Network &network) {
    constexpr Index batch_elements = Index{1} << 21;
    constexpr Index most_rows = Index{1} << 16;
    Index width = network.inputs();
    for (const Layer &layer : network.layers())
        width += layer.outputs;
    return std::clamp<Index>(batch_elements / width, 1, most_rows);
}

struct HeldValues {
    Scratch room;
    Tensor row;
};

std::shared_ptr<const HeldValues> held_values(Calculator &calculator, const PlacedNetwork &placed) {
    const Home home = calculator.home();
    return placed.copies.get<HeldValues>(home.owner, home.variant, [&] {
        HeldValues held;
        held.row = hold_values(calculator, placed.network, held.room);
        return held;
    });
}

void visit_rows(Calculator &calculator, const Batch &batch, const Tensor &results,
                std::string_view what, const RowVisitor &visit) {
    std::vector<double> values = values_of(calculator, results);
    for (Index at = 0; at < batch.size(); ++at) {
        const auto own = std::span(values).subspan(at * results.columns, results.columns);
        if (!std::ranges::all_of(own, [](double value) { return std::isfinite(value); }))
            reject("the network's ", what, " for observations[", batch.rows[at], "] overflows ",
                   calculator.precision() == Precision::float32 ? "float32" : "float64",
                   "; scale the inputs down");
        visit(batch.rows[at], own);
    }
}

enum class Result { outputs, losses, input_gradients };

void evaluate_batches(Calculator &calculator, Progress &progress, const PlacedNetwork &placed,
                      const Examples &examples, const Targets *targets, Result result,
                      const RowVisitor &visit) {
    constexpr std::array<std::string_view, 3> result_names{"output", "loss", "gradient"};
    const auto values = held_values(calculator, placed);
    Pass pass(calculator, progress, placed.network, values->row);
    std::vector<Stretch> pieces;
    const auto run_pieces = [&] {
        Feed feed(calculator, examples, targets, {pieces.front().begin, pieces.back().end});
        Batch batch(pieces);
        feed.prepare({&batch, 1});
        Tensor results = pass.forward(feed, batch);
        if (targets != nullptr)
            results = pass.compare(feed, targets->values().columns(), 1);
        if (result == Result::input_gradients)
            results = pass.backward();
        visit_rows(calculator, batch, results, result_names[static_cast<int>(result)], visit);
        progress.add_work(batch.size());
        pieces.clear();
    };
    const Index most_rows = rows_per_batch(placed.network);
    // A recurrent layer's steps are cheap only when they take many sequences at once.
    constexpr Index least_pieces = 64;
    for_each_piece(examples, piece_length(placed.network), [&](const Stretch &piece) {
        const Index rows = pieces.empty() ? 0 : piece.end - pieces.front().begin;
        if (rows > most_rows * (std::ssize(pieces) < least_pieces && piece.length() > 1 ? 16 : 1))
            run_pieces();
        pieces.push_back(piece);
    });
    if (!pieces.empty())
        run_pieces();
}

} // namespace

void visit_outputs(Calculator &calculator, Progress &progress, const PlacedNetwork &placed,
                   const Examples &examples, const RowVisitor &visit) {
    evaluate_batches(calculator, progress, placed, examples, nullptr, Result::outputs, visit);
}

double mean_loss(Calculator &calculator, Progress &progress, const PlacedNetwork &placed,
                 const Examples &examples, const Targets &targets) {
    CompensatedSum total;
    Index count = 0;
    evaluate_batches(calculator, progress, placed, examples, &targets, Result::losses,
                     [&](Index row, std::span<double> loss) {
                         total.add(loss[0]);
                         count += targets.has(row) ? 1 : 0;
                     });
    if (count == 0)
        reject("no row has a target");
    return total.value() / static_cast<double>(count);
}

void visit_input_gradients(Calculator &calculator, Progress &progress, const PlacedNetwork &placed,
                           const Examples &examples, const Targets &targets,
                           const RowVisitor &visit) {
    evaluate_batches(calculator, progress, placed, examples, &targets, Result::input_gradients,
                     visit);
}

} // namespace markov
