// The time chunks of some sequences: running them, and comparing them where they meet.
#pragma once

#include "backend/lanes/planner.hpp"

namespace markov {

enum class Direction { forward, backward };

struct Chunk {
    Index sequence = 0;
    Index begin = 0;
    std::int32_t length = 0;
    std::int32_t record = -1;
    LaneResult result;
    bool is_wide_range = false;
    /// Whether its record holds a run in each direction. Running forward outdates the retrace.
    bool has_forward = false;
    bool has_backward = false;

    bool has_run(Direction direction) const {
        return direction == Direction::forward ? has_forward : has_backward;
    }
    /// Whether its neighbour can take over from it.
    bool can_hand_over(Direction direction) const {
        return has_run(direction) && result.failed_step < 0;
    }
};

/// One chunk to run, and which of its boundaries its record already holds.
struct Request {
    Index chunk = 0;
    bool has_entry = false;
    bool has_tail = false;
};

class Chunks {
public:
    /// Cuts the sequences from `first` up to `end`. Empty ones get no chunk.
    Chunks(const Job &job, Precision precision, Sweeper &sweeper, const Plan &plan, Index first,
           Index end);

    Index size() const { return std::ssize(chunks_); }
    const Chunk &operator[](Index index) const { return chunks_[index]; }

    /// Runs the requests, whose chunks ascend. Those that fail on scaled probabilities run again in
    /// log space, so a chunk that is left failed is impossible from its entry.
    void run(std::span<const Request> requests, Task task, Statistics *statistics);

    /// Whether a chunk set out from where its neighbour ended: its predecessor going forward, and
    /// its successor going backward.
    bool agrees(Index index, Direction direction);
    /// Copies where that neighbour ended into the chunk's record.
    void take_over(Index index, Direction direction);

private:
    void describe(const Request &request, Task task, Lane &lane) const;
    void sweep(std::span<const Request> requests, Semiring semiring, Task task,
               Statistics *statistics);
    void widen(Chunk &chunk);

    const Job &job_;
    Precision precision_;
    Sweeper &sweeper_;
    Index warm_up_;
    RecycledVector<Chunk> chunks_;
    Boundaries boundaries_;
};

} // namespace markov
