#include "algorithm/particles/filter.hpp"
#include "algorithm/particles/state_space.hpp"
#include "backend/callback_swarm.hpp"
#include "capi/share.hpp"

using namespace markov;

namespace {

constexpr Index default_particles = 10'000;
/// Of the numbers in a particle, and of its draws. It keeps sizes from overflowing.
constexpr Index most_per_particle = Index{1} << 24;

Fingerprint print_of_numbers(std::span<const double> numbers) {
    Fingerprint print;
    for (const double number : numbers)
        print.add(number);
    return print;
}

void check_callbacks(const markov_particle_model &model) {
    if (model.parameter_count != 0)
        reject("model.kind is NULL, so the model must have no parameters");
    const auto require_count = [](Index count, std::string_view name, Index least) {
        if (count < least || count > most_per_particle)
            reject("model.", name, " is ", count, ", but must be from ", least, " to ",
                   most_per_particle);
    };
    const auto require_callback = [](markov_particle_callback callback, std::string_view name) {
        if (callback == nullptr)
            reject("model.", name, " is NULL, but a model without a kind needs it");
    };
    require_callback(model.initialise, "initialise");
    require_callback(model.propagate, "propagate");
    require_callback(model.weigh, "weigh");
    require_count(model.dimensions, "dimensions", 1);
    require_count(model.normals, "normals", 0);
    require_count(model.uniforms, "uniforms", 0);
}

class ParticleCall {
public:
    /// Checks this rank's arguments.
    ParticleCall(const Executor &executor, const markov_particle_model *model,
                 const markov_array *observations, const markov_particle_options *options,
                 const markov_particle_outputs *outputs)
        : executor_(executor), model_(read_struct(&required(model, "model"), "model")),
          options_(read_struct(options, "options")),
          progress_(options_.progress, options_.user_data) {
        read_rows(ArrayView(observations, "observations"));
        read_model();
        read_options();
        read_outputs(read_struct(outputs, "outputs"));
        if (executor.ranks() > 1)
            settings_ = {{"observations", print_of_numbers(rows_)},
                         {"model", model_fingerprint()},
                         setting("options.particles", plan_.particles),
                         setting("options.seed", plan_.seed),
                         setting("options.resample_below", plan_.resample_below)};
        progress_.notify();
    }

    Placement choose_device(Engine &engine) {
        if (!built_in_)
            return {nullptr, callback_context(engine.context(progress_))};
        return engine.place(
            {.states = plan_.dimensions, .products = plan_.steps, .particles = share().count},
            progress_);
    }

    /// Collective. Refuses ranks whose input differs, and gathers the moments that any of them
    /// wants. Back ends round differently, so ranks that chose differently take the CPU if they
    /// may.
    Context agree(Engine &engine, const Placement &placement) {
        const Context &chosen = placement.context;
        if (executor_.ranks() == 1)
            return chosen;
        require_same(executor_, settings_);
        enum Choice { moments, may_fall_back, backend };
        const std::array own{static_cast<double>(plan_.moments), placement.fallback ? 1.0 : 0.0,
                             Fingerprint().add(chosen.backend.name()).number()};
        const std::vector<double> all = executor_.gather(own);
        bool devices_differ = false;
        for (Index rank = 0; rank < executor_.ranks(); ++rank) {
            const double *theirs = &all[rank * own.size()];
            plan_.moments =
                std::max(plan_.moments, static_cast<Moments>(static_cast<int>(theirs[moments])));
            all_may_fall_back_ &= theirs[may_fall_back] != 0;
            devices_differ |= theirs[backend] != own[backend];
        }
        return devices_differ && placement.fallback ? engine.context(progress_) : chosen;
    }

    /// Collective. One rank's failure is thrown on all, so all start again or none may.
    markov_particle_report run(const Context &context, const StructOutput<markov_report> &report) {
        const auto work = [&] { return filter(context, report); };
        return all_may_fall_back_ ? with_fallback(context, work) : work();
    }

private:
    /// Collective. It writes the outputs only once nothing can fail.
    markov_particle_report filter(const Context &context,
                                  const StructOutput<markov_report> &report) {
        std::unique_ptr<Swarm> swarm;
        executor_.together([&] {
            swarm = built_in_ ? context.backend.swarm(context, built_in_->dynamics(), share())
                              : make_callback_swarm(context, model_, share(),
                                                    plan_.moments == Moments::covariances);
        });
        const Filtered filtered = filter_particles(
            executor_, plan_, *swarm, [this](Index step) { return sight(step); }, progress_);
        std::vector<double> particles;
        std::vector<double> log_weights;
        executor_.together([&] {
            particles.resize(particles_ ? particles_->size() : 0);
            log_weights.resize(log_weights_ ? log_weights_->size() : 0);
            swarm->read(particles, log_weights, {});
            write_report(report, context, {});
        });
        for (double &log_weight : log_weights)
            log_weight = log_weight - filtered.peak - filtered.log_weight;

        const auto write = [](const std::optional<ArrayView> &output, const auto &values) {
            if (output)
                output->write_all(values);
        };
        write(means_, filtered.means);
        write(covariances_, filtered.covariances);
        write(effective_sizes_, filtered.effective_sizes);
        write(particles_, particles);
        write(log_weights_, log_weights);
        return {0, filtered.log_likelihood, filtered.resamplings,
                std::ranges::min(filtered.effective_sizes)};
    }

    SwarmShare share() const { return share_of(executor_, plan_); }

    void read_rows(const ArrayView &values) {
        if (values.rank() < 1 || values.rank() > 2 || values.size() == 0 ||
            values.rows() > most_particle_steps)
            reject("observations has shape ", shape_text(values.shape()),
                   ", but must be a vector or a matrix, with from 1 to ", most_particle_steps,
                   " rows and at least one column");
        plan_.steps = values.rows();
        columns_ = values.columns();
        rows_ = values.read_all();
        for (Index position = 0; position < values.size(); ++position)
            if (std::isinf(rows_[position]) && model_.kind != nullptr)
                reject(values.place(position), " is ", rows_[position],
                       ", but must be finite, or NaN if it is missing");
    }

    void read_model() {
        if (model_.kind == nullptr) {
            check_callbacks(model_);
            plan_.dimensions = model_.dimensions;
            return;
        }
        if (model_.initialise != nullptr || model_.propagate != nullptr || model_.weigh != nullptr)
            reject("model.kind is set, so the model must have no callbacks");
        built_in_.emplace(model_.kind, read_parameters(model_.parameters, model_.parameter_count),
                          columns_);
        plan_.dimensions = built_in_->dynamics().dimensions;
    }

    void read_options() {
        if (options_.particles < 0 || options_.particles > most_particles)
            reject("options.particles is ", options_.particles, ", but must be from 1 to ",
                   most_particles);
        if (!(options_.resample_below <= 1))
            reject("options.resample_below is ", options_.resample_below,
                   ", but must be at most 1: it is a share of the particles");
        plan_.particles = options_.particles != 0 ? options_.particles : default_particles;
        plan_.seed = options_.seed;
        plan_.resample_below = options_.resample_below != 0 ? options_.resample_below : 0.5;
    }

    void read_outputs(const markov_particle_outputs &given) {
        const Index steps = plan_.steps;
        const Index side = plan_.dimensions;
        const Index count = share().count;
        means_ = real_output_if_given(given.means, "outputs.means", {steps, side});
        covariances_ =
            real_output_if_given(given.covariances, "outputs.covariances", {steps, side, side});
        effective_sizes_ =
            real_output_if_given(given.effective_sizes, "outputs.effective_sizes", {steps});
        particles_ = real_output_if_given(given.particles, "outputs.particles", {count, side});
        log_weights_ = real_output_if_given(given.log_weights, "outputs.log_weights", {count});
        if (means_ || covariances_)
            plan_.moments = covariances_ ? Moments::covariances : Moments::means;
    }

    Fingerprint model_fingerprint() const {
        Fingerprint print =
            built_in_ ? print_of_numbers(built_in_->parameters())
                      : print_of_numbers(std::array{static_cast<double>(model_.normals),
                                                    static_cast<double>(model_.uniforms)});
        return print.add(static_cast<double>(plan_.dimensions)).add(static_cast<double>(columns_));
    }

    Sighting sight(Index step) {
        const auto row = std::span(rows_).subspan(step * columns_, columns_);
        return built_in_ ? built_in_->sight(row) : Sighting{0, {row.begin(), row.end()}, {}};
    }

    const Executor &executor_;
    markov_particle_model model_;
    markov_particle_options options_;
    Progress progress_;
    ParticlePlan plan_;
    std::vector<Setting> settings_;
    bool all_may_fall_back_ = true;
    Index columns_ = 0;
    std::vector<double> rows_;
    std::optional<StateSpace> built_in_;
    std::optional<ArrayView> means_;
    std::optional<ArrayView> covariances_;
    std::optional<ArrayView> effective_sizes_;
    std::optional<ArrayView> particles_;
    std::optional<ArrayView> log_weights_;
};

} // namespace

markov_status markov_particle_filter(markov_engine *engine, const markov_particle_model *model,
                                     const markov_array *observations,
                                     const markov_particle_options *options,
                                     const markov_particle_outputs *outputs,
                                     markov_particle_report *particle_report,
                                     markov_report *report) {
    return guard([&] {
        const Executor &executor = executor_of(read_struct(options, "options").executor);
        std::optional<StructOutput<markov_particle_report>> summary;
        std::optional<StructOutput<markov_report>> what_ran;
        std::optional<ParticleCall> call;
        std::optional<Placement> chosen;
        executor.together([&] {
            summary.emplace(particle_report, "particle_report");
            what_ran.emplace(report, "report");
            call.emplace(executor, model, observations, options, outputs);
            chosen.emplace(call->choose_device(*required(engine, "engine").engine));
        });
        const Context context = call->agree(*engine->engine, *chosen);
        summary->write(call->run(context, *what_ran));
    });
}
