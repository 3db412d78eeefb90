#include "algorithm/fit/prior.hpp"
#include "capi/checkpoint.hpp"
#include "model/families/scalar_columns.hpp"

using namespace markov;

namespace {

/// Guesses at the passes over all the data, for choosing the device.
constexpr Index passes_of_a_run = 30;
constexpr Index passes_of_a_search = 100;
/// Those of its starts, which run on a subsample.
constexpr Index small_passes_of_a_search = 1500;

/// One rank's part in a fit. Each public member is collective, and they are called in this order.
class FitCall {
public:
    FitCall(const Executor &executor, const markov_engine *engine,
            const markov_observations *observations, Index states,
            const markov_fit_options *options)
        : executor_(executor), observations_(observations) {
        executor.together([&] {
            engine_ = required(engine, "engine").engine;
            given_ = read_struct(options, "options");
            share_ = read_share(1, 0);
            options_ = read_fit_options(given_);
            names_ = read_fit_names(given_);
            if (executor.ranks() > 1 || given_.checkpoint != nullptr)
                settings_ = settings_of(given_, states, options_, names_);
        });
        require_same(executor, settings_);
        census_ = take_census(executor, share_->value);
        if (census_.rows == 0 && given_.executor != nullptr)
            reject("observations has no values to fit: there are no rows on any rank");
        executor.together([&] {
            if (share_->value.rows() == 0)
                share_ = read_share(census_.columns, census_.covariates);
            base_ = checked_base(given_, states, census_, share_->value);
            needs_column_ranges_ = names_scalar_columns(base_.emission->family());
        });
        data_ = share_;
        if (executor.ranks() > 1)
            learn_of_the_whole(states);
        executor.together([&] { complete_options(); });
        rows_ = rows_to_fit(executor, census_, *base_.emission, share_->value);
    }

    /// Calls deliver(engine, context, fit) on every rank.
    template <class Deliver>
    void run(bool wants_report, const Deliver &deliver) {
        const bool searches = given_.start == nullptr;
        std::optional<Fleet> fleet;
        std::optional<Placement> placement;
        executor_.together([&] {
            // A kept share has its copy on the device, and serves unless the E-step is centred on
            // the data's moments.
            const bool needs_whole =
                census_.covariates > 0 || base_.emission->packs_for(data_->value);
            fleet.emplace(executor_, census_, needs_whole ? *data_ : *share_, base_,
                          given_.progress, given_.user_data);
            fleet->progress().notify();
            placement.emplace(engine_->place(base_, workload(searches), fleet->progress()));
        });
        const Context &context = placement->context;
        require_same(executor_, std::array{setting("the engine's precision",
                                                   context.precision == Precision::float32)});
        options_.checkpoints = open_checkpoints(executor_, given_, settings_, share_->value, base_);
        double readers =
            wants_report || given_.progress != nullptr || options_.checkpoints.write ? 1 : 0;
        executor_.sum({&readers, 1});
        options_.scores_result = readers > 0;

        const auto lead = [&] {
            return searches
                       ? fit_by_search(context, *fleet, base_, *data_, rows_, options_)
                       : fit_from(context, *fleet, given_.start->resident, *data_, rows_, options_);
        };
        Fit fit = fleet->run(context, std::cref(lead));
        fit.model.names = std::move(names_);
        executor_.together([&] { deliver(engine_, context, fit); });
    }

private:
    std::shared_ptr<const Resident<Data>> read_share(Index columns, Index covariates) const {
        if (given_.executor == nullptr)
            return read_observations(observations_, workers_of(engine_));
        const Share share(observations_, columns, covariates);
        return read_observations(share.observations(), workers_of(engine_));
    }

    void learn_of_the_whole(Index states) {
        const Data::Whole whole = whole_of(executor_, share_->value, needs_column_ranges_);
        executor_.together([&] {
            data_ = std::make_shared<Resident<Data>>(share_->value, whole);
            if (given_.start == nullptr)
                base_ = checked_base(given_, states, census_, data_->value);
        });
    }

    /// With what depends on the model.
    void complete_options() {
        for (const auto list : {&Names::columns, &Names::symbols, &Names::covariates})
            if ((names_.*list).empty())
                names_.*list = base_.names.*list;
        check_names(names_, base_);
        options_.rules.priors =
            read_priors(read_parameters(given_.priors, given_.prior_count, "prior"), base_);
    }

    Workload workload(bool searches) const {
        Workload work =
            workload_of(Task::expect, base_, share_->value, observations_->data != nullptr);
        work.passes =
            searches ? passes_of_a_search : std::min(options_.max_rounds, passes_of_a_run);
        work.small_passes = searches && executor_.rank() == 0 ? small_passes_of_a_search : 0;
        return work;
    }

    const Executor &executor_;
    const markov_observations *observations_;
    std::shared_ptr<Engine> engine_;
    markov_fit_options given_{};
    FitOptions options_;
    Names names_;
    std::vector<Setting> settings_;
    Census census_;
    /// This rank's rows, and the same with the ranges and moments of all ranks.
    std::shared_ptr<const Resident<Data>> share_;
    std::shared_ptr<const Resident<Data>> data_;
    Hmm base_;
    bool needs_column_ranges_ = false;
    Index rows_ = 0;
};

} // namespace

markov_status markov_fit(markov_engine *engine, const markov_observations *observations,
                         int64_t states, const markov_fit_options *options, markov_model **model,
                         markov_fit_report *fit_report, markov_report *report) {
    return guard([&] {
        const Executor &executor = executor_in(options);
        std::optional<StructOutput<markov_fit_report>> fit_output;
        std::optional<StructOutput<markov_report>> output;
        executor.together([&] {
            required(model, "model");
            fit_output.emplace(fit_report, "fit_report");
            output.emplace(report, "report");
        });
        std::unique_ptr<markov_model> fitted;
        FitCall(executor, engine, observations, states, options)
            .run(fit_output->is_wanted(), [&](const auto &owner, const Context &context, Fit &fit) {
                fitted = std::make_unique<markov_model>(owner, std::move(fit.model));
                write_report(*output, context, fit.trace);
                fit_output->write(fit.report);
            });
        *model = fitted.release();
    });
}
