#include "algorithm/fit/fleet.hpp"

#include "algorithm/fit/stop.hpp"
#include "algorithm/fit/subsample.hpp"
#include "algorithm/inference.hpp"
#include "base/failure.hpp"

#include <algorithm>
#include <utility>

namespace markov {
namespace {

/// The places of the sums that come before a pass's statistics.
enum Sum : std::size_t { failures, stops, float32_ranks, log_likelihood, leading_sums };

template <class T>
std::string bytes_of(std::span<const T> values) {
    return {reinterpret_cast<const char *>(values.data()), values.size_bytes()};
}

template <class T>
std::string bytes_of(const T &value) {
    return bytes_of<T>({&value, std::size_t{1}});
}

template <class T>
void share_in_place(const Executor &executor, T &value) {
    executor.broadcast_in_place(0, std::as_writable_bytes(std::span(&value, 1)));
}

/// Fills `values` from the front of `bytes`, which loses them.
template <class T>
void take(std::string_view &bytes, std::span<T> values) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char *>(values.data()), values.size_bytes()));
}

template <class T>
T take(std::string_view &bytes) {
    T value{};
    take(bytes, std::span(&value, 1));
    return value;
}

std::string parameter_bytes(const Hmm &model) {
    std::string bytes;
    for (const Parameter &parameter : model.parameters())
        bytes += bytes_of(std::span(parameter.values));
    return bytes;
}

Hmm take_model(std::string_view &bytes, const Hmm &form) {
    auto parameters = form.parameters();
    for (Parameter &parameter : parameters)
        take(bytes, std::span(parameter.values));
    return with_values(form, parameters, false);
}

/// Gives a variable a value for as long as this lives.
template <class T>
class Scoped {
public:
    Scoped(T &variable, T during, T after) : variable_(variable), after_(after) {
        variable = during;
    }
    ~Scoped() { variable_ = after_; }
    Scoped(const Scoped &) = delete;
    Scoped &operator=(const Scoped &) = delete;

private:
    T &variable_;
    T after_;
};

} // namespace

struct Fleet::Order {
    /// A body follows: for a pass the parameters and any pivots, for `subsample` the rows and the
    /// seed, and for `finish` the report and the parameters. `fail` has a Failure in its place,
    /// which needs no memory.
    enum Kind : Index { score, expect, subsample, wait, finish, fail };

    Kind kind = wait;
    Index body_bytes = 0;
    markov_progress progress = {};
};

PassTotals own_pass(const Context &context, const Job &job) {
    Outcome outcome = infer(context, job);
    require_possible(outcome);
    return {total_score(outcome), std::move(outcome.statistics), outcome.trace};
}

Fleet::Fleet(const Executor &executor, const Census &census, const Resident<Data> &share,
             const Hmm &form, markov_progress_callback callback, void *user_data)
    : executor_(executor), census_(census), share_(share), form_(form), callback_(callback),
      user_data_(user_data), progress_(callback != nullptr || is_spread() ? hear : nullptr, this),
      sums_(is_spread() ? leading_sums + Statistics(form).all().size() : 0) {}

std::int32_t Fleet::hear(void *self, const markov_progress *progress) {
    Fleet &fleet = *static_cast<Fleet *>(self);
    fleet.latest_ = *progress;
    const std::int32_t reply = fleet.callback_ != nullptr
                                   ? fleet.callback_(fleet.user_data_, progress)
                                   : MARKOV_REPLY_CONTINUE;
    if (reply > 0)
        return MARKOV_REPLY_CANCEL;
    fleet.should_stop_ = fleet.should_stop_ || reply < 0;
    // The others have no passes to run, but their callers must be able to watch and to cancel.
    if (fleet.duty_ == Duty::searching) {
        const Scoped duty(fleet.duty_, Duty::exchanging, Duty::searching);
        fleet.send({Order::wait});
        fleet.combine(false, [] { return PassTotals(); });
    }
    const bool may_stop = fleet.duty_ != Duty::exchanging || !fleet.is_spread();
    if (may_stop && fleet.should_stop_ && !std::exchange(fleet.has_stopped_, true))
        throw Stop();
    return MARKOV_REPLY_CONTINUE;
}

void Fleet::send(Order order, std::string body) {
    order.body_bytes = std::ssize(body);
    order.progress = latest_;
    share_in_place(executor_, order);
    share_body(order, body);
}

void Fleet::share_body(const Order &order, std::string &body) {
    if (order.body_bytes == 0)
        return;
    executor_.together([&] { body.resize(order.body_bytes); });
    executor_.broadcast_in_place(0, std::as_writable_bytes(std::span(body)));
}

PassTotals Fleet::combine(bool has_statistics, const std::function<PassTotals()> &work) {
    const auto sums = std::span(sums_).first(has_statistics ? sums_.size() : leading_sums);
    std::ranges::fill(sums, 0);
    PassTotals pass;
    std::exception_ptr error;
    try {
        pass = work();
        if (has_statistics)
            std::ranges::copy(pass.statistics.all(), sums.begin() + leading_sums);
    } catch (...) {
        error = std::current_exception();
    }
    sums[failures] = error ? 1 : 0;
    sums[stops] = should_stop_ ? 1 : 0;
    sums[float32_ranks] = pass.trace.precision == Precision::float32 ? 1 : 0;
    sums[log_likelihood] = pass.log_likelihood;
    executor_.sum(sums);
    if (sums[failures] > 0)
        executor_.together([&] {
            if (error)
                std::rethrow_exception(error);
        });
    should_stop_ = should_stop_ || sums[stops] > 0;
    pass.trace.precision = sums[float32_ranks] > 0 ? Precision::float32 : Precision::float64;
    pass.log_likelihood = sums[log_likelihood];
    std::ranges::copy(sums.subspan(leading_sums), pass.statistics.all().begin());
    return pass;
}

PassTotals Fleet::pass(const Context &context, const Job &job) {
    const auto own = [&] {
        return own_pass(context,
                        {job.task, job.model, share_, ArrayView(), job.pivots, job.warm_up_hint});
    };
    if (!is_spread())
        return own();
    const Scoped duty(duty_, Duty::exchanging, Duty::leading);
    const bool expects = job.task == Task::expect;
    send({expects ? Order::expect : Order::score},
         parameter_bytes(job.model.value) + bytes_of(std::span(job.pivots)));
    return combine(expects, std::cref(own));
}

std::unique_ptr<Resident<Data>> Fleet::subsample(Index rows, std::uint64_t seed) {
    const Scoped duty(duty_, Duty::exchanging, is_spread() ? Duty::searching : Duty::leading);
    send({Order::subsample}, bytes_of(rows) + bytes_of(seed));
    return markov::subsample(executor_, census_, share_.value, rows, seed);
}

Fit Fleet::run(const Context &context, const std::function<Fit()> &lead) {
    if (executor_.rank() > 0)
        return follow(context);
    Fit fit{};
    std::string body;
    try {
        const Scoped duty(duty_, Duty::leading, Duty::exchanging);
        fit = lead();
        fit.report.stopped = has_stopped_ ? 1 : 0;
        fit.report.converged = has_stopped_ ? 0 : fit.report.converged;
        if (!is_spread())
            return fit;
        body = bytes_of(fit.report) + parameter_bytes(fit.model);
        auto parameters = std::string_view(body).substr(sizeof fit.report);
        fit.model = take_model(parameters, form_);
    } catch (...) {
        Failure failure = current_failure();
        send({Order::fail});
        share_in_place(executor_, failure);
        throw;
    }
    send({Order::finish}, std::move(body));
    executor_.together([] {}); // The others read it.
    return fit;
}

void Fleet::announce(const Order &order) {
    progress_.advance_to(order.progress.fraction);
    progress_.set_fit(order.progress.round, order.progress.log_likelihood);
    progress_.notify();
}

void Fleet::obey(const Context &context, const Order &order, Trace &trace) {
    std::string message;
    share_body(order, message);
    std::string_view body = message;
    if (order.kind == Order::subsample) {
        const auto rows = take<Index>(body);
        markov::subsample(executor_, census_, share_.value, rows, take<std::uint64_t>(body));
        return;
    }
    const auto work = [&] {
        announce(order);
        if (order.kind == Order::wait)
            return PassTotals();
        const Resident<Hmm> model(take_model(body, form_));
        Pivots pivots(body.size() / sizeof(double));
        take(body, std::span(pivots));
        PassTotals pass = own_pass(pivots.empty() ? context : in_float64(context),
                                   {order.kind == Order::expect ? Task::expect : Task::score, model,
                                    share_, ArrayView(), pivots, trace.warm_up});
        trace = pass.trace;
        return pass;
    };
    combine(order.kind == Order::expect, std::cref(work));
}

Fit Fleet::follow(const Context &context) {
    Fit fit{};
    Order order;
    for (;;) {
        share_in_place(executor_, order);
        if (order.kind == Order::fail) {
            Failure failure;
            share_in_place(executor_, failure);
            throw_failure(failure);
        }
        if (order.kind == Order::finish)
            break;
        try {
            obey(context, order, fit.trace);
        } catch (const std::exception &) {
            // The leader has an error too, and will say whether it ends the fit.
        }
    }
    std::string message;
    share_body(order, message);
    executor_.together([&] {
        announce(order);
        std::string_view body = message;
        fit.report = take<markov_fit_report>(body);
        fit.model = take_model(body, form_);
    });
    return fit;
}

} // namespace markov
