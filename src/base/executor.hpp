// One process's place in a group, and the exchanges that everything collective is built from.
#pragma once

#include "base/error.hpp"
#include "base/numbers.hpp"

#include <markov/executor.h>

#include <atomic>
#include <functional>
#include <span>
#include <vector>

namespace markov {

/// Every member from together() on is collective. A rank that throws between two of them would
/// leave the others waiting, so whatever can fail on one rank alone runs inside together(). That
/// includes every allocation, even that of a std::function: give one a std::cref of its lambda.
class Executor {
public:
    /// That of a single process, whose exchanges cost nothing.
    Executor();
    /// Checks the table, and takes over its release.
    explicit Executor(const markov_transport &transport);
    ~Executor();
    Executor(const Executor &) = delete;
    Executor &operator=(const Executor &) = delete;

    static const Executor &single();

    Index rank() const { return transport_.rank; }
    Index ranks() const { return transport_.ranks; }
    markov_executor_info describe() const;
    /// Where the even share of a rank begins, among `total` things. `rank` may be ranks().
    Index share_start(Index total, Index rank) const;

    /// Runs `work`, which exchanges nothing. If it throws on any rank, all throw the error of the
    /// lowest such rank, and the message names that rank if there are several.
    template <class Work>
    void together(const Work &work) const {
        run_together(std::cref(work));
    }

    /// Replaces each value by its total over the ranks, with the same bits on all.
    void sum(std::span<double> values) const;
    /// Each rank's values, of which all have equally many, in the order of the ranks.
    std::vector<double> gather(std::span<const double> values) const;
    /// The same into room that is already there, which saves an exchange.
    void gather_into(std::span<const double> values, std::span<double> all) const;
    /// Copies the root's bytes over those of the others, who have equally many.
    void broadcast_in_place(Index root, std::span<std::byte> bytes) const;
    /// The root's bytes, of any length.
    std::string broadcast(Index root, std::string bytes) const;
    /// Sends each rank its part of `sent`. Returns what came, and puts its lengths in `bytes`.
    std::vector<std::byte> exchange(std::span<const std::byte> sent,
                                    std::vector<Index> &bytes) const;

private:
    void run_together(const std::function<void()> &work) const;
    /// Counts a call of the transport, and throws if it has failed.
    void record(std::string_view callback, Index bytes, std::int32_t result) const;

    markov_transport transport_{};
    /// For exchanging one number with each rank, without allocating: their sizes, and their room.
    std::vector<Index> word_sizes_;
    mutable std::vector<Index> words_;
    mutable std::atomic<Index> exchanges_ = 0;
    mutable std::atomic<Index> bytes_sent_ = 0;
};

} // namespace markov
