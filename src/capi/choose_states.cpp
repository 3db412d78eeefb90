#include "algorithm/fit/choice.hpp"
#include "capi/share.hpp"

using namespace markov;

namespace {

/// Tells the caller of one fit's progress as a part of the whole.
struct Relay {
    markov_progress_callback callback;
    void *user_data;
    double done = 0;
    double share = 0;
    bool has_stopped = false;
    bool has_cancelled = false;

    static std::int32_t pass_on(void *self, const markov_progress *progress) {
        auto &relay = *static_cast<Relay *>(self);
        markov_progress whole = *progress;
        whole.fraction = std::min(relay.done + relay.share * progress->fraction, 1.0);
        const std::int32_t reply = relay.callback(relay.user_data, &whole);
        relay.has_stopped = relay.has_stopped || reply < 0;
        relay.has_cancelled = relay.has_cancelled || reply > 0;
        return reply;
    }

    /// Collective. Whether some rank has asked to stop, and none to cancel.
    bool is_stopped(const Executor &executor) const {
        std::array ranks{has_stopped ? 1.0 : 0.0, has_cancelled ? 1.0 : 0.0};
        executor.sum(ranks);
        return ranks[0] > 0 && ranks[1] == 0;
    }
};

void check_choice(Index least, Index most, const markov_fit_options &given) {
    if (least < 1 || most < least)
        reject("the states are from ", least, " to ", most, ", but must ascend from 1 or more");
    if (given.start != nullptr)
        reject("options.start settles the number of states, so there is none to choose");
    if (given.checkpoint != nullptr || given.resume != 0)
        fail(MARKOV_ERROR_UNSUPPORTED,
             "options.checkpoint holds one fit, so it cannot be used to choose the states");
}

/// The elements are as far apart as the caller's release makes them.
std::vector<StructOutput<markov_fit_report>> checked_candidates(markov_fit_report *candidates,
                                                                Index count) {
    std::vector<StructOutput<markov_fit_report>> outputs;
    for (Index index = 0; index < count && candidates != nullptr; ++index) {
        auto *address = reinterpret_cast<std::byte *>(candidates) + index * candidates->struct_size;
        outputs.emplace_back(reinterpret_cast<markov_fit_report *>(address),
                             text("candidates[", index, "]"));
    }
    return outputs;
}

} // namespace

markov_status markov_choose_states(markov_engine *engine, const markov_observations *observations,
                                   int64_t least, int64_t most, const markov_fit_options *options,
                                   markov_model **model, markov_fit_report *candidates,
                                   markov_report *report) {
    return guard([&] {
        const Executor &executor = executor_in(options);
        markov_fit_options given{};
        std::vector<StructOutput<markov_fit_report>> outputs;
        std::vector<markov_fit_report> fits;
        std::optional<StructOutput<markov_report>> output;
        executor.together([&] {
            required(model, "model");
            given = read_struct(options, "options");
            check_choice(least, most, given);
            outputs = checked_candidates(candidates, most - least + 1);
            output.emplace(report, "report");
            fits.reserve(outputs.size());
        });
        require_same(executor, std::array{setting("least", least), setting("most", most)});
        Relay relay{given.progress, given.user_data};
        given.progress = given.progress != nullptr ? Relay::pass_on : nullptr;
        given.user_data = &relay;
        given.struct_size = sizeof given;

        std::unique_ptr<markov_model> best;
        markov_fit_report best_fit{};
        markov_report best_run{};
        bool is_stopped = false;
        // The largest goes first, as the likeliest to be refused.
        for (Index states = most; states >= least && !is_stopped; --states) {
            relay.done += relay.share;
            relay.share = 1 / static_cast<double>(most - least + 1);
            markov_model *handle = nullptr;
            markov_fit_report fit{};
            markov_report run{};
            fit.struct_size = sizeof fit;
            run.struct_size = sizeof run;
            const auto status =
                markov_fit(engine, observations, states, &given, &handle, &fit, &run);
            std::unique_ptr<markov_model> fitted(handle);
            is_stopped = relay.is_stopped(executor);
            if (status == MARKOV_ERROR_CANCELLED && is_stopped && best)
                break;
            if (status != MARKOV_OK)
                fail(status, markov_last_error(), " (with ", states, " states)");
            if (!outputs.empty())
                fits.push_back(fit);
            if (!best || rank_by_bic(fit) <= rank_by_bic(best_fit)) {
                best = std::move(fitted);
                best_fit = fit;
                best_run = run;
            }
        }
        markov_fit_report untried{};
        untried.log_likelihood = untried.aic = untried.bic = not_a_number;
        untried.stopped = 1;
        fits.resize(outputs.size(), untried);
        for (std::size_t index = 0; index < outputs.size(); ++index)
            outputs[index].write(fits[fits.size() - 1 - index]);
        output->write(best_run);
        *model = best.release();
    });
}
