#include "algorithm/chain/simulate.hpp"

#include "algorithm/chain/alias_rows.hpp"
#include "base/random.hpp"

namespace markov {
namespace {

/// A draw waits on the one before it, often through a cache miss. So a thread takes several paths
/// in turn, and their waits overlap.
constexpr Index most_abreast = 8;
constexpr Index steps_between_polls = 4096;

class Simulator {
public:
    Simulator(const Chain &chain, const PathStarts &starts, std::uint64_t seed,
              const ArrayView &paths, Progress &progress)
        : states_(chain.states()), first_states_(starts.states), first_(starts.distribution),
          moves_(chain.graph().copies.get<AliasRows>(
              nullptr, 0, [&] { return AliasRows(chain.graph().value, progress); })),
          seed_(seed), paths_(paths), progress_(progress) {}

    template <class State>
    void draw_paths(Index begin, Index end) const {
        std::vector<Walker> walkers;
        for (Index path = begin; path < end;) {
            walkers.clear();
            for (; path < end && std::ssize(walkers) < most_abreast; ++path)
                walkers.push_back(set_out<State>(path));
            for (Index step = 1; step < paths_.columns(); ++step) {
                advance<State>(walkers);
                if (step % steps_between_polls == 0)
                    progress_.add_work(steps_between_polls * std::ssize(walkers));
            }
        }
        progress_.add_work((end - begin) * ((paths_.columns() - 1) % steps_between_polls + 1));
    }

private:
    struct Walker {
        Random random;
        Index state;
        /// Where its state was written.
        std::byte *address;
    };

    template <class State>
    Walker set_out(Index path) const {
        Random random(seed_, Purpose::sample_state, path);
        // Drawn in any case, so that the two ways to name one first state give the same path.
        const double uniform = random.uniform();
        const Index state = first_states_.empty() ? first_.draw(0, uniform) : first_states_[path];
        store_element(paths_.address(path), static_cast<State>(state));
        return {random, state, paths_.address(path)};
    }

    template <class State>
    void advance(std::span<Walker> walkers) const {
        std::array<double, most_abreast> uniforms;
        for (std::size_t lane = 0; lane < walkers.size(); ++lane)
            uniforms[lane] = walkers[lane].random.uniform();
        for (std::size_t lane = 0; lane < walkers.size(); ++lane)
            walkers[lane].state = moves_->draw(walkers[lane].state, uniforms[lane]);
        for (Walker &walker : walkers) {
            if (walker.state >= states_) // A hub, which a jump passes through.
                walker.state = moves_->draw(walker.state, walker.random.uniform());
            walker.address += paths_.column_stride();
            store_element(walker.address, static_cast<State>(walker.state));
        }
    }

    Index states_;
    std::span<const Index> first_states_;
    AliasRows first_;
    /// The chain keeps it for later calls.
    std::shared_ptr<const AliasRows> moves_;
    std::uint64_t seed_;
    const ArrayView &paths_;
    Progress &progress_;
};

} // namespace

void simulate(const Chain &chain, const PathStarts &starts, std::uint64_t seed,
              const ArrayView &paths, ThreadPool &pool, Progress &progress) {
    if (paths.size() == 0)
        return;
    progress.expect_work(static_cast<double>(paths.size()));
    const Simulator simulator(chain, starts, seed, paths, progress);
    const Index task_paths =
        std::max(Workers::block_rows(paths.columns()),
                 std::min(divide_up(paths.rows(), pool.threads()), most_abreast));
    pool.run(divide_up(paths.rows(), task_paths), progress, [&](Index task) {
        visit_type(paths.type(), [&]<class State>(State) {
            simulator.draw_paths<State>(task * task_paths,
                                        std::min((task + 1) * task_paths, paths.rows()));
        });
    });
}

} // namespace markov
