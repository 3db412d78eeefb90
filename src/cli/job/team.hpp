// The processes that carry out a command: those of mpirun with --mpi, and otherwise this one.
#pragma once

#include "cli/library.hpp"
#include "cli/output.hpp"

#include <functional>
#include <set>
#include <type_traits>

namespace markov::cli {

/// Every rank must make the same calls in the same order, but for the first four.
class Team {
public:
    explicit Team(const Arguments &arguments);

    int32_t rank() const { return info_.rank; }
    int32_t ranks() const { return info_.ranks; }
    const markov_executor *executor() const { return executor_.get(); }
    const markov_executor *executor_if_mpi() const { return uses_mpi_ ? executor() : nullptr; }

    /// Does this rank's own work, which calls on no other rank. If that throws anywhere, this
    /// throws everywhere. The first rank says the notices of all, each once.
    template <class Work>
    auto together(Work work) const {
        if constexpr (std::is_void_v<decltype(work())>) {
            run(work);
        } else {
            std::unique_ptr<decltype(work())> result;
            run([&] { result = std::make_unique<decltype(work())>(work()); });
            return std::move(*result);
        }
    }

    /// The same for work that the first rank does for all.
    void on_first(const std::function<void()> &work) const;

    /// The entries of every rank's list, in the order of the ranks.
    Json joined(const Json &own) const;
    /// What the first rank's work returns, on every rank.
    Json from_first(const std::function<Json()> &work) const;

    Engine create_engine(const Arguments &arguments) const;
    Model load_model(const Engine &engine, const Arguments &arguments) const;

private:
    void run(const std::function<void()> &work) const;
    void say_once(const Json &notices) const;

    bool uses_mpi_;
    std::unique_ptr<markov_executor, Destroy> executor_;
    markov_executor_info info_ = sized<markov_executor_info>();
    mutable std::set<std::string> said_;
};

} // namespace markov::cli
