#include "backend/lanes/chunks.hpp"

#include "backend/lanes/tolerance.hpp"

#include <algorithm>

namespace markov {
namespace {

RecycledVector<Chunk> cut(const Data &data, const Plan &plan, Index first, Index end) {
    RecycledVector<Chunk> chunks;
    chunks.reserve(end - first + (data.start(end) - data.start(first)) / plan.length);
    std::int32_t records = 0;
    for (Index sequence = first; sequence < end; ++sequence) {
        const Index steps = data.length(sequence);
        if (steps == 0)
            continue;
        const Index count = plan.chunks_in(steps);
        const auto [shorter, longer_chunks] = std::div(steps, count);
        for (Index piece = 0, begin = data.start(sequence); piece < count; ++piece) {
            Chunk &chunk = chunks.emplace_back();
            chunk.sequence = sequence;
            chunk.begin = begin;
            chunk.length = static_cast<std::int32_t>(shorter + (piece < longer_chunks ? 1 : 0));
            chunk.record = count > 1 ? records++ : -1;
            begin += chunk.length;
        }
    }
    return chunks;
}

Index count_records(const RecycledVector<Chunk> &chunks) {
    return std::ranges::count_if(chunks, [](const Chunk &chunk) { return chunk.record >= 0; });
}

} // namespace

Chunks::Chunks(const Job &job, Precision precision, Sweeper &sweeper, const Plan &plan, Index first,
               Index end)
    : job_(job), precision_(precision), sweeper_(sweeper), warm_up_(plan.warm_up),
      chunks_(cut(job.data.value, plan, first, end)),
      boundaries_(count_records(chunks_), job.model.value.states(), retraces(job.task)) {
    if (job.task == Task::decode || fits_scaled(job.model.value.initial, precision, false))
        return;
    for (Chunk &chunk : chunks_)
        if (chunk.begin - warm_up_ <= job.data.value.start(chunk.sequence))
            widen(chunk);
}

void Chunks::widen(Chunk &chunk) {
    if (precision_ == Precision::float32)
        throw Float32Unfit();
    chunk.is_wide_range = true;
    if (chunk.record >= 0)
        for (double &value : boundaries_.at(chunk.record, Boundaries::entry))
            value = std::log(value);
}

void Chunks::describe(const Request &request, Task task, Lane &lane) const {
    const Chunk &chunk = chunks_[request.chunk];
    const Index before = chunk.begin - job_.data.value.start(chunk.sequence);
    const Index after = job_.data.value.length(chunk.sequence) - before - chunk.length;
    lane.begin = chunk.begin;
    lane.length = chunk.length;
    lane.record = chunk.record;
    lane.opens_sequence = before == 0;
    if (request.has_entry && before > 0) {
        lane.start = Start::given;
    } else {
        lane.lead = static_cast<std::int32_t>(std::min(before, warm_up_));
        lane.start = lane.lead == before ? Start::initial : Start::guessed;
    }
    if (retraces(task) && !request.has_tail)
        lane.trail = static_cast<std::int32_t>(std::min(after, warm_up_));
    if (lane.trail < after)
        lane.finish = request.has_tail ? Finish::given : Finish::guessed;
}

void Chunks::sweep(std::span<const Request> requests, Semiring semiring, Task task,
                   Statistics *statistics) {
    const auto belongs = [&](const Request &request) {
        return chunks_[request.chunk].is_wide_range == (semiring == Semiring::logarithmic);
    };
    if (std::ranges::none_of(requests, belongs))
        return;
    RecycledVector<Lane> lanes;
    lanes.reserve(requests.size());
    for (const Request &request : requests)
        if (belongs(request))
            describe(request, task, lanes.emplace_back());
    RecycledVector<LaneResult> results(lanes.size());
    sweep_and_weigh(sweeper_, job_.model.value,
                    {semiring, task, lanes, results, boundaries_, statistics});

    auto result = results.begin();
    for (const Request &request : requests) {
        if (!belongs(request))
            continue;
        Chunk &chunk = chunks_[request.chunk];
        chunk.result = *result++;
        chunk.has_forward = true;
        chunk.has_backward = retraces(task);
        if (chunk.result.failed_step >= 0 &&
            (semiring == Semiring::scaled || precision_ == Precision::float32))
            widen(chunk);
    }
}

void Chunks::run(std::span<const Request> requests, Task task, Statistics *statistics) {
    if (job_.task == Task::decode)
        return sweep(requests, Semiring::max_plus, task, nullptr);
    sweep(requests, Semiring::scaled, task, statistics);
    sweep(requests, Semiring::logarithmic, task, statistics);
}

bool Chunks::agrees(Index index, Direction direction) {
    const Tolerance tolerance(precision_);
    const Chunk &chunk = chunks_[index];
    if (direction == Direction::backward) {
        const auto head = boundaries_.at(chunk.record + 1, Boundaries::head);
        const auto tail = boundaries_.at(chunk.record, Boundaries::tail);
        return job_.task == Task::decode ? head[0] == tail[0]
                                         : std::ranges::equal(head, tail, [&](double a, double b) {
                                               return tolerance.absolute(a, b);
                                           });
    }
    const auto exit = boundaries_.at(chunk.record - 1, Boundaries::exit);
    const auto entry = boundaries_.at(chunk.record, Boundaries::entry);
    const bool exit_in_logs = job_.task == Task::decode || chunks_[index - 1].is_wide_range;
    const bool entry_in_logs = job_.task == Task::decode || chunk.is_wide_range;
    if (!exit_in_logs && !entry_in_logs)
        return std::ranges::equal(exit, entry,
                                  [&](double a, double b) { return tolerance.relative(a, b); });
    // A scaled lane guards only its own rows, so its entry is trusted through this comparison.
    if (!entry_in_logs && !fits_scaled(exit, precision_, true))
        return false;
    return std::ranges::equal(exit, entry, [&](double a, double b) {
        return tolerance.logarithmic(exit_in_logs ? a : std::log(a),
                                     entry_in_logs ? b : std::log(b));
    });
}

void Chunks::take_over(Index index, Direction direction) {
    Chunk &chunk = chunks_[index];
    if (direction == Direction::backward) {
        std::ranges::copy(boundaries_.at(chunk.record + 1, Boundaries::head),
                          boundaries_.at(chunk.record, Boundaries::tail).begin());
        return;
    }
    const auto exit = boundaries_.at(chunk.record - 1, Boundaries::exit);
    const bool from_wide_range = chunks_[index - 1].is_wide_range;
    if (from_wide_range && !fits_scaled(exit, precision_, true))
        chunk.is_wide_range = true;
    std::ranges::transform(exit, boundaries_.at(chunk.record, Boundaries::entry).begin(),
                           [&](double value) {
                               if (from_wide_range == chunk.is_wide_range)
                                   return value;
                               return from_wide_range ? std::exp(value) : std::log(value);
                           });
}

} // namespace markov
