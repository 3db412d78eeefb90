// The processes of a fit. Rank 0 leads: it runs the algorithm as a single process would, and orders
// each pass over the data from all ranks. The others decide nothing, so they cannot fall out of
// step, whatever their processors round differently.
#pragma once

#include "algorithm/fit/census.hpp"
#include "backend/backend.hpp"

#include <markov/fit.h>

namespace markov {

struct Fit {
    Hmm model;
    markov_fit_report report;
    /// Of this rank's last pass over the data.
    Trace trace;
};

/// The totals of a scoring pass or an E-step.
struct PassTotals {
    double log_likelihood = 0;
    Statistics statistics;
    Trace trace;
};

/// Over the job's data alone. Refuses an impossible sequence.
PassTotals own_pass(const Context &context, const Job &job);

class Fleet {
public:
    /// `share` is this rank's data, and `form` has the parameters' shapes. Each argument must
    /// outlive this object, which exchanges nothing until run().
    Fleet(const Executor &executor, const Census &census, const Resident<Data> &share,
          const Hmm &form, markov_progress_callback callback, void *user_data);

    /// Calls the callback. Its first negative result, on any rank, becomes a Stop on rank 0.
    Progress &progress() { return progress_; }
    const Census &census() const { return census_; }
    bool is_spread() const { return executor_.ranks() > 1; }

    /// Collective. Rank 0 calls `lead`, whose result or error every rank then gets.
    Fit run(const Context &context, const std::function<Fit()> &lead);

    // Only `lead` may call these, and only on its own thread.

    /// The job, on every rank's share in place of its own data.
    PassTotals pass(const Context &context, const Job &job);
    std::unique_ptr<Resident<Data>> subsample(Index rows, std::uint64_t seed);
    /// Says that no pass is due for a while. Until the next, the other ranks hear of the progress.
    void search_alone() { duty_ = is_spread() ? Duty::searching : Duty::leading; }

private:
    struct Order;
    /// What the leader is doing.
    enum class Duty { exchanging, leading, searching };

    static std::int32_t hear(void *self, const markov_progress *progress);
    void send(Order order, std::string body = {});
    /// Collective. Gives every rank the leader's body of an order.
    void share_body(const Order &order, std::string &body);
    /// Collective. Adds up the ranks' passes, or fails on all if `work` fails on one.
    PassTotals combine(bool has_statistics, const std::function<PassTotals()> &work);
    Fit follow(const Context &context);
    /// Takes part in a pass, a subsample or a wait. `trace` is that of this rank's last pass.
    void obey(const Context &context, const Order &order, Trace &trace);
    /// Passes the leader's progress on to this rank's callback.
    void announce(const Order &order);

    const Executor &executor_;
    const Census &census_;
    const Resident<Data> &share_;
    const Hmm &form_;
    markov_progress_callback callback_;
    void *user_data_;
    Progress progress_;
    markov_progress latest_{};
    Duty duty_ = Duty::exchanging;
    bool should_stop_ = false;
    bool has_stopped_ = false;
    /// Held from the start, so that a rank that runs out of memory can still take part.
    std::vector<double> sums_;
};

} // namespace markov
