#include "algorithm/fit/choice.hpp"
#include "capi/arguments.hpp"

using namespace markov;

namespace {

/// Tells the caller of one fit's progress as a part of the whole.
struct Relay {
    markov_progress_callback callback;
    void *user_data;
    double done = 0;
    double share = 0;
    bool has_stopped = false;

    static std::int32_t pass_on(void *self, const markov_progress *progress) {
        auto &relay = *static_cast<Relay *>(self);
        markov_progress whole = *progress;
        whole.fraction = std::min(relay.done + relay.share * progress->fraction, 1.0);
        const std::int32_t answer = relay.callback(relay.user_data, &whole);
        relay.has_stopped = answer < 0 || (relay.has_stopped && answer == 0);
        return answer;
    }
};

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
        auto &result = required(model, "model");
        auto given = read_struct(options, "options");
        if (least < 1 || most < least)
            reject("the states are from ", least, " to ", most, ", but must ascend from 1 or more");
        if (given.start != nullptr)
            reject("options.start settles the number of states, so there is none to choose");
        const auto outputs = checked_candidates(candidates, most - least + 1);
        const StructOutput output(report, "report");
        Relay relay{given.progress, given.user_data};
        given.progress = given.progress != nullptr ? Relay::pass_on : nullptr;
        given.user_data = &relay;
        given.struct_size = sizeof given;

        std::vector<markov_fit_report> fits;
        std::unique_ptr<markov_model> best;
        markov_fit_report best_fit{};
        markov_report best_run{};
        // The largest goes first, as the likeliest to be refused.
        for (Index states = most; states >= least && !relay.has_stopped; --states) {
            relay.done += relay.share;
            relay.share = 1 / static_cast<double>(most - least + 1);
            markov_model *handle = nullptr;
            markov_fit_report fit{};
            markov_report run{};
            fit.struct_size = sizeof fit;
            run.struct_size = sizeof run;
            const auto status =
                markov_fit(engine, observations, states, &given, &handle, &fit, &run);
            if (status == MARKOV_ERROR_CANCELLED && relay.has_stopped && best)
                break;
            if (status != MARKOV_OK)
                fail(status, markov_last_error(), " (with ", states, " states)");
            std::unique_ptr<markov_model> fitted(handle);
            fits.push_back(fit);
            if (!best || rank_by_bic(fit) <= rank_by_bic(best_fit)) {
                best = std::move(fitted);
                best_fit = fit;
                best_run = run;
            }
        }
        markov_fit_report untried{};
        untried.log_likelihood = untried.aic = untried.bic = not_a_number;
        fits.resize(most - least + 1, untried);
        for (std::size_t index = 0; index < outputs.size(); ++index)
            outputs[index].write(fits[fits.size() - 1 - index]);
        output.write(best_run);
        result = best.release();
    });
}
