#include "backend/callback_swarm.hpp"

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/swarm.hpp"
#include "base/random.hpp"

#include <algorithm>

namespace markov {
namespace {

using cpu::SwarmTile;

/// So many particles repay an interpreter's call, yet the arrays that it makes stay in the cache.
Index batch_length(const markov_particle_model &model, Index count) {
    constexpr Index most_blocks = 32;
    constexpr Index most_numbers = Index{1} << 20;
    const Index numbers = (model.dimensions + model.normals + model.uniforms) * cpu::swarm_block;
    return std::min(count,
                    std::clamp<Index>(most_numbers / numbers, 1, most_blocks) * cpu::swarm_block);
}

class CallbackSwarm final : public cpu::HostSwarm {
public:
    CallbackSwarm(const Context &context, const markov_particle_model &model,
                  const SwarmShare &share, bool with_products)
        : HostSwarm(context, model.dimensions, share, with_products), model_(model),
          length_(batch_length(model, share.count)), packed_(length_ * model.dimensions),
          normals_(length_ * model.normals), uniforms_(length_ * model.uniforms),
          log_densities_(length_) {}

    Peak advance(Index step, const Sighting &sighting, double shift) override {
        const bool is_missing =
            std::ranges::all_of(sighting.values, [](double value) { return std::isnan(value); });
        for (Index begin = 0; begin < share().count; begin += length_) {
            const markov_particle_batch batch{sizeof batch,
                                              step,
                                              share().first + begin,
                                              std::min(length_, share().count - begin),
                                              packed_.data(),
                                              normals_.data(),
                                              uniforms_.data(),
                                              sighting.values.data(),
                                              std::ssize(sighting.values),
                                              log_densities_.data()};
            prepare(batch, begin, is_missing);
            call(step == 0 ? model_.initialise : model_.propagate, mover(step), batch);
            if (!is_missing)
                call(model_.weigh, "weigh", batch);
            absorb(batch, begin, shift);
        }
        return highest_peak();
    }

private:
    static std::string_view mover(Index step) { return step == 0 ? "initialise" : "propagate"; }

    void call(markov_particle_callback callback, std::string_view name,
              const markov_particle_batch &batch) const {
        if (callback(model_.user_data, &batch) != 0)
            fail(MARKOV_ERROR_CANCELLED, "at step ", batch.step, ", the ", name,
                 " callback cancelled the call");
    }

    /// What a callback has to fill in begins as NaN, so that anything it leaves out is noticed.
    void prepare(const markov_particle_batch &batch, Index begin, bool is_missing) {
        const Index side = model_.dimensions;
        for_each_tile(begin, begin + batch.count, [&](const SwarmTile &tile, Index first) {
            const Index at = first - begin;
            const auto draw = [&](Purpose purpose, Index each, double *packed) {
                if (each == 0)
                    return;
                const AlignedArray<double> rows(each * cpu::swarm_tile);
                kernels().draw({share().seed, static_cast<std::uint64_t>(purpose), batch.first + at,
                                batch.step, each, purpose == Purpose::particle_normal},
                               tile.count, rows.data());
                cpu::pack_particles(rows.data(), cpu::swarm_tile, each, tile.count,
                                    packed + at * each);
            };
            draw(Purpose::particle_normal, model_.normals, normals_.data());
            draw(Purpose::particle_uniform, model_.uniforms, uniforms_.data());
            if (batch.step == 0)
                std::fill_n(&packed_[at * side], tile.count * side, not_a_number);
            else
                cpu::pack_particles(tile.particles, tile.stride, side, tile.count,
                                    &packed_[at * side]);
            std::fill_n(&log_densities_[at], tile.count, is_missing ? 0 : not_a_number);
        });
    }

    void absorb(const markov_particle_batch &batch, Index begin, double shift) {
        std::atomic<bool> is_sound = true;
        for_each_tile(begin, begin + batch.count, [&](const SwarmTile &tile, Index first) {
            const Index at = first - begin;
            cpu::unpack_particles(&packed_[at * model_.dimensions], tile);
            for (Index index = 0; index < tile.count; ++index)
                tile.log_weights[index] =
                    tile.log_weights[index] - shift + log_densities_[at + index];
            if (!(note_peak(tile, first) < infinity))
                is_sound = false;
        });
        if (!is_sound)
            reject_first_fault(batch);
    }

    void reject_first_fault(const markov_particle_batch &batch) const {
        for (Index index = 0; index < batch.count; ++index) {
            for (Index dimension = 0; dimension < model_.dimensions; ++dimension)
                if (const double value = packed_[index * model_.dimensions + dimension];
                    !std::isfinite(value))
                    reject("at step ", batch.step, ", ", mover(batch.step), " left dimension ",
                           dimension, " of particle ", batch.first + index, " as ", value,
                           ", but it must be finite");
            if (!(log_densities_[index] < infinity))
                reject("at step ", batch.step, ", weigh left the log-density of particle ",
                       batch.first + index, " as ", log_densities_[index],
                       ", but it must be finite or -infinity");
        }
    }

    markov_particle_model model_;
    Index length_;
    std::vector<double> packed_;
    std::vector<double> normals_;
    std::vector<double> uniforms_;
    std::vector<double> log_densities_;
};

} // namespace

Context callback_context(const Context &context) {
    static const std::unique_ptr<Backend> host = make_cpu_backend();
    return {*host, Precision::float64, context.tuning, context.pool, context.progress};
}

std::unique_ptr<Swarm> make_callback_swarm(const Context &context,
                                           const markov_particle_model &model,
                                           const SwarmShare &share, bool with_products) {
    return std::make_unique<CallbackSwarm>(context, model, share, with_products);
}

} // namespace markov
