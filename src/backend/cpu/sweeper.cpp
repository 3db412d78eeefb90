#include "backend/cpu/sweeper.hpp"

#include "backend/cpu/group.hpp"
#include "backend/cpu/panels.hpp"
#include "backend/cpu/shared_product.hpp"
#include "backend/cpu/sparse_copy.hpp"

#include <list>
#include <numeric>

namespace markov::cpu {
namespace {

/// Groups are dealt into stripes, each with statistics of its own that are added up in order. The
/// number of stripes does not depend on the threads, and so neither do the sums.
constexpr Index most_stripes = 64;
constexpr Index most_stripe_bytes = Index{256} << 20;
/// What one group may store for its retrace, and what suits the caches.
constexpr Index most_history_bytes = Index{128} << 20;
constexpr Index preferred_history_bytes = Index{2} << 20;
/// With more sparse states, a group's history would leave its lanes too short for their warm-ups.
/// Long lanes then run alone, and each may store this much.
constexpr Index most_always_grouped_states = 1024;
constexpr Index most_lone_history_bytes = Index{512} << 20;
/// Among so many states a filter may forget far later than its chain does, and shorter chunks would
/// often run in vain.
constexpr Index preferred_lone_length = 1024;
/// Less work than this, in multiply-adds, takes less time than waking a thread.
constexpr Index least_shared_work = 400'000;

template <class Real>
class CpuSweeper final : public Sweeper {
public:
    CpuSweeper(const Context &context, const Job &job, KernelShape shape, double reach,
               const Kernels<Real> &kernels)
        : context_(context), job_(job), states_(job.model.value.states()), shape_(shape),
          reach_(static_cast<Real>(reach)), kernels_(kernels), source_(job, kernels) {}

    Geometry geometry() const override {
        const Index width = kernels_.width;
        Geometry geometry{32 * width, 2 * width, longest_lane, longest_lane};
        if (retraces(job_.task)) {
            const Index step_bytes = width * history_bytes_per_step();
            geometry.preferred_length = preferred_history_bytes / step_bytes;
            geometry.longest = std::max<Index>(most_history_bytes / step_bytes, 16);
        }
        if (runs_long_lanes_alone()) {
            geometry.ample_lanes = geometry.free_lanes = 1;
            geometry.preferred_length = preferred_lone_length;
            if (retraces(job_.task))
                geometry.longest =
                    std::max<Index>(most_lone_history_bytes / history_bytes_per_step(), 16);
        }
        return geometry;
    }

    void run(const Sweep &sweep) override {
        // Lanes of like length share a group, so that few wait for the longest.
        std::vector<std::int32_t> order(sweep.lanes.size());
        std::iota(order.begin(), order.end(), 0);
        const auto length_of = [&](std::int32_t lane) { return sweep.lanes[lane].length; };
        if (!std::ranges::is_sorted(order, std::greater(), length_of))
            std::ranges::stable_sort(order, std::greater(), length_of);

        const Index width = kernels_.width;
        const Index groupable = move_long_lanes_last(sweep, order);
        const Index left_over = groupable % width;
        const Index singles = std::ssize(order) - groupable +
                              (left_over < fewest_across_lanes(width) && !varies() ? left_over : 0);
        const Index grouped = std::ssize(order) - singles;
        const Index full_groups = divide_up(grouped, width);
        auto together = grouped > 0 ? std::optional(setup(sweep, Across::lanes)) : std::nullopt;
        auto alone = singles > 0 ? std::optional(setup(sweep, Across::states)) : std::nullopt;

        const Index groups = full_groups + singles;
        std::list<SharedProduct<Real>> products;
        const bool shares_products =
            !transitions().is_sparse() && are_too_few(groups, together ? *together : *alone);
        for (auto *each : {&together, &alone})
            if (shares_products && *each)
                share_products(**each, products);

        run_groups(sweep, groups, shares_products, [&](Index group, Statistics *statistics) {
            const bool is_full = group < full_groups;
            const Index begin = is_full ? group * width : grouped + group - full_groups;
            const auto members =
                std::span(order).subspan(begin, is_full ? std::min(width, grouped - begin) : 1);
            Group<Real>(is_full ? *together : *alone, members, statistics).run();
        });
    }

private:
    /// Transitions that vary run across lanes, in a layout that can delegate its products.
    bool varies() const { return job_.model.value.variation != nullptr; }

    const Transitions &transitions() const { return *job_.model.value.transitions; }

    bool runs_long_lanes_alone() const {
        return transitions().is_sparse() && states_ > most_always_grouped_states;
    }

    /// What one lane stores for its retrace.
    Index history_bytes_per_step() const {
        return (job_.task == Task::decode ? 1 : 2) * states_ * Index{sizeof(Real)};
    }

    /// Returns how many lanes are short enough for a group to hold their histories.
    Index move_long_lanes_last(const Sweep &sweep, std::vector<std::int32_t> &order) const {
        if (!runs_long_lanes_alone() || !retraces(sweep.task))
            return std::ssize(order);
        const Index longest = most_history_bytes / (kernels_.width * history_bytes_per_step());
        const auto long_lanes =
            std::stable_partition(order.begin(), order.end(), [&](std::int32_t index) {
                return std::max(sweep.lanes[index].length, sweep.lanes[index].trail) <= longest;
            });
        return long_lanes - order.begin();
    }

    /// Whether groups had better run in turn and share out their products, although the rest of
    /// each step then has one thread.
    bool are_too_few(Index groups, const GroupSetup<Real> &setup) const {
        const Index slices = SharedProduct<Real>::slices(setup.forward, context_.pool);
        return slices >= (groups == 1 ? 2 : 4 * groups);
    }

    void share_products(GroupSetup<Real> &setup, std::list<SharedProduct<Real>> &products) const {
        for (MatrixView<Real> *matrix : {&setup.forward, &setup.backward})
            if (matrix->panels != nullptr)
                matrix->delegate =
                    products.emplace_back(*matrix, setup.kernels.multiply, context_.pool)
                        .delegate();
    }

    template <class RunGroup>
    void run_groups(const Sweep &sweep, Index groups, bool in_turn, const RunGroup &run_group) {
        Index work = 0;
        for (const Lane &lane : sweep.lanes)
            work += lane.length * (transitions().entries() + 32 * states_);
        Index stripes = work < least_shared_work ? 1 : groups;
        if (sweep.statistics != nullptr) {
            const Index bytes = std::ssize(sweep.statistics->all()) * Index{sizeof(double)};
            stripes =
                std::min(stripes, std::clamp<Index>(most_stripe_bytes / bytes, 1, most_stripes));
        }
        std::vector<Statistics> parts(sweep.statistics != nullptr ? stripes - 1 : 0);
        const auto run_stripe = [&](Index stripe) {
            Statistics *statistics = sweep.statistics;
            if (statistics != nullptr && stripe > 0)
                statistics = &(parts[stripe - 1] = Statistics(job_.model.value));
            for (Index group = stripe; group < groups; group += stripes)
                run_group(group, statistics);
        };
        if (in_turn)
            for (Index stripe = 0; stripe < stripes; ++stripe)
                run_stripe(stripe);
        else
            context_.pool.run(stripes, context_.progress, run_stripe);
        if (sweep.statistics != nullptr)
            for (const Statistics &part : parts)
                sweep.statistics->add(part);
    }

    GroupSetup<Real> setup(const Sweep &sweep, Across across) const {
        const Transitions &transitions = *job_.model.value.transitions;
        const Copies &copies = job_.model.copies;
        const Layout layout = kernels_.layout(static_cast<int>(states_), across,
                                              shape_ == KernelShape::narrow && !varies(),
                                              shape_ == KernelShape::wide, sweep.semiring);
        const auto sparse_kernels = kernels_.sparse(sweep.semiring, across);
        const auto panels = [&](MatrixForm form) {
            return transitions.is_sparse()
                       ? SparseCopy<Real>::view(transitions, copies, form, layout, sparse_kernels)
                       : Panels<Real>::view(transitions, copies, form, layout, context_.progress);
        };
        GroupSetup<Real> result{job_,
                                sweep,
                                source_,
                                context_.progress,
                                kernels_,
                                reach_,
                                kernels_.recursion(sweep.semiring, layout),
                                panels({forward_encoding(sweep.semiring)}),
                                {},
                                nullptr,
                                nullptr,
                                {}};
        if (std::ranges::any_of(sweep.lanes, [](const Lane &lane) {
                return lane.start == Start::guessed || lane.finish == Finish::guessed;
            }))
            for (const double weight : guessed_vector(states_))
                result.guess.push_back(encode<Real>(weight, vector_encoding(sweep.semiring)));
        if (sweep.task == Task::smooth || sweep.task == Task::expect)
            result.backward = panels({vector_encoding(sweep.semiring), true});
        if (transitions.is_sparse()) {
            const MatrixForm form{vector_encoding(sweep.semiring), sweep.task == Task::decode};
            result.sparse_kernels = sparse_kernels;
            if (sweep.task == Task::decode || sweep.task == Task::expect)
                result.sparse = SparseCopy<Real>::rows(transitions, copies, form);
            return result;
        }
        if (sweep.task == Task::decode) {
            const auto make = [&] { return Arrivals<Real>(transitions, context_.progress); };
            result.arrivals = copies.get<Arrivals<Real>>(nullptr, 0, make).get();
        }
        if (sweep.task == Task::expect && sweep.semiring == Semiring::logarithmic) {
            const MatrixForm form{Encoding::logarithm};
            const auto make = [&] {
                return padded_matrix<Real>(transitions, form, states_, context_.progress);
            };
            result.log_matrix =
                copies.get<std::vector<Real>>(nullptr, form.variant(), make)->data();
        }
        return result;
    }

    const Context &context_;
    const Job &job_;
    Index states_;
    KernelShape shape_;
    Real reach_;
    const Kernels<Real> &kernels_;
    EmissionSource<Real> source_;
};

} // namespace

template <class Real>
std::unique_ptr<Sweeper> make_sweeper(const Context &context, const Job &job, KernelShape shape,
                                      double reach, const Kernels<Real> &kernels) {
    return std::make_unique<CpuSweeper<Real>>(context, job, shape, reach, kernels);
}

template std::unique_ptr<Sweeper> make_sweeper(const Context &, const Job &, KernelShape, double,
                                               const Kernels<double> &);
template std::unique_ptr<Sweeper> make_sweeper(const Context &, const Job &, KernelShape, double,
                                               const Kernels<float> &);

} // namespace markov::cpu
