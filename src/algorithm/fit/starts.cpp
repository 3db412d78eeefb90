#include "algorithm/fit/starts.hpp"

#include "algorithm/fit/known_labels.hpp"
#include "algorithm/fit/prior.hpp"
#include "algorithm/inference.hpp"

#include <algorithm>
#include <utility>

namespace markov {
namespace {

/// Enough to place a state, and few enough that a start costs less than its rounds.
constexpr Index most_rows_per_state = 2000;
constexpr Index rows_per_comparison = 200;
/// Bounds one row's difference in log-density, which may be infinite.
constexpr double greatest_difference = 1e6;
/// The label of a row that is left out.
constexpr Index unlabelled = -1;

/// Starts take these in turn, so the most telling come first and most often.
constexpr std::array criteria{Criterion::clusters,  Criterion::local_level, Criterion::local_spread,
                              Criterion::level,     Criterion::local_level, Criterion::stretches,
                              Criterion::clusters,  Criterion::spread,      Criterion::local_level,
                              Criterion::stretches, Criterion::neighbours};

Criterion criterion_of(Index number) {
    return criteria[number % std::ssize(criteria)];
}

/// A position below `count`: the first about half of the time, and any now and then.
Index early_position(Index count, Random &random) {
    const double draw = random.uniform();
    return std::min(static_cast<Index>(std::pow(count + 1, draw * draw)), count) - 1;
}

/// For each state, the log-probability of its rows' moves between `half` and the rest.
std::vector<double> switching_scores(const std::vector<Index> &labels,
                                     const std::vector<Index> &half, Index states) {
    // By the side of the previous row, then of this one.
    std::vector<std::array<double, 4>> counts(states, {1, 1, 1, 1});
    std::vector<Index> previous(states);
    for (std::size_t row = 0; row < labels.size(); ++row) {
        const Index side = half[row] == unlabelled ? 1 : 0;
        ++counts[labels[row]][2 * std::exchange(previous[labels[row]], side) + side];
    }
    std::vector<double> scores(states);
    for (Index state = 0; state < states; ++state)
        for (Index move = 0; move < 4; ++move) {
            const double count = counts[state][move];
            scores[state] += count * std::log(count / (count + counts[state][move ^ 1]));
        }
    return scores;
}

/// The labels' transitions, and one more spread over each row.
std::vector<double> counted_transitions(const Data &data, const std::vector<Index> &labels,
                                        Index states) {
    std::vector<double> counts(states * states, 1 / static_cast<double>(states));
    for (Index sequence = 0; sequence < data.sequences(); ++sequence)
        for (Index row = data.start(sequence) + 1; row < data.start(sequence + 1); ++row)
            ++counts[labels[row - 1] * states + labels[row]];
    return counts;
}

/// Random weights with a share of `stay` or more on the diagonal.
std::vector<double> random_transitions(Index states, double stay, Random &random) {
    std::vector<double> weights(states * states);
    std::ranges::generate(weights, [&] { return 0.1 - std::log(random.uniform()); });
    make_distributions(weights, states, 0);
    for (Index state = 0; state < states; ++state)
        weights[state * (states + 1)] += stay / (1 - stay);
    return weights;
}

/// Draws each row's state. Neighbours mostly share their random number, and so change state no more
/// often than their probabilities demand.
std::vector<Index> draw_labels(const std::vector<double> &probabilities, Index states,
                               Random &random) {
    constexpr Index rows_per_draw = 16;
    std::vector<Index> labels(std::ssize(probabilities) / states);
    double draw = 0;
    for (Index row = 0; row < std::ssize(labels); ++row) {
        draw = row % rows_per_draw == 0 ? random.uniform() : draw;
        Index &state = labels[row];
        for (double left = draw; state + 1 < states; ++state) {
            left -= probabilities[row * states + state];
            if (left < 0)
                break;
        }
    }
    return labels;
}

/// Gives each of the `states` an equal, random share of the `groups`.
void deal(std::vector<Index> &labels, Index groups, Index states, Random &random) {
    std::vector<Index> owners(groups);
    for (Index group = 0; group < groups; ++group) {
        owners[group] = group % states;
        std::swap(owners[group], owners[random.below(group + 1)]);
    }
    for (Index &state : labels)
        state = owners[state];
}

/// Calls visit(row, stride) for evenly spaced rows of each label: about `most` of each.
template <class Visit>
void for_some_rows(const std::vector<Index> &labels, Index states, Index most, const Visit &visit) {
    std::vector<Index> strides(states);
    for (const Index state : labels)
        if (state != unlabelled)
            ++strides[state];
    for (Index &stride : strides)
        stride = divide_up(stride, most);
    std::vector<Index> to_skip(states);
    for (Index row = 0; row < std::ssize(labels); ++row) {
        const Index state = labels[row];
        if (state == unlabelled || to_skip[state]-- > 0)
            continue;
        to_skip[state] = strides[state] - 1;
        visit(row, static_cast<double>(strides[state]));
    }
}

} // namespace

Starts::Starts(const Problem &problem, const Hmm &neutral, std::uint64_t seed)
    : problem_(problem), rules_{problem.rules.fixed, problem.rules.variance_floor},
      data_(problem.data.value), neutral_(neutral), states_(neutral.states()),
      mixture_(as_mixture(*neutral.emission)),
      parts_(mixture_ != nullptr ? mixture_->parts() : *neutral.emission), seed_(seed),
      background_(parts_.states() * parts_.statistics_per_state()), pooled_(neutral.emission) {
    if (background_.empty())
        return;
    const std::vector weights(parts_.states(), 1 / static_cast<double>(data_.rows()));
    for (Index row = 0; row < data_.rows(); ++row) {
        parts_.accumulate(data_, row, weights, {}, background_);
        if (row % most_rows_per_state == 0)
            problem.context.progress.poll();
    }
    pooled_ = parts_.maximise(data_, background_, {}, rules_).emission;
    if (mixture_ != nullptr)
        pooled_ = mixture_->with_parts(pooled_, weights);
    Random random(seed, Purpose::fit_start, 0, 1);
    points_ = points_of(data_, *pooled_, random);
}

Hmm Starts::fresh(Index number) const {
    Random random(seed_, Purpose::fit_start, number);
    if (background_.empty())
        return assemble(random_transitions(states_, number % 2 == 0 ? 0.9 : 0, random), pooled_);
    // A state's components need not be neighbours, so some starts deal out clusters at random.
    const bool deals = mixture_ != nullptr && number % 3 == 2;
    auto labels = deals ? label(points_, parts_.states(), Criterion::clusters, random)
                        : label(points_, states_, criterion_of(number), random);
    if (deals)
        deal(labels, parts_.states(), states_, random);
    conform_labels(labels, data_.known(), states_, random);
    const double blur = random.below(2) == 0 ? 0 : log_uniform(0.03, 1, random);
    const Index kind = random.below(4);
    const double stay = kind == 0 ? 0 : 1 - log_uniform(0.02, 0.3, random);
    return assemble(kind < 2 ? random_transitions(states_, stay, random)
                             : counted_transitions(data_, labels, states_),
                    emission_of(labels, blur, random));
}

Allocation Starts::allocate(const Estimate &estimate) const {
    Allocation allocation{std::vector<double>(data_.rows() * states_), {}, {}};
    const ArrayView output(allocation.probabilities.data(), MARKOV_FLOAT64, {data_.rows(), states_},
                           "probabilities");
    infer(problem_.context, {Task::smooth, *estimate.resident, problem_.data, output, Pivots(),
                             estimate.trace.warm_up});

    Random random(seed_, Purpose::fit_start, 0, 2);
    const auto labels = draw_labels(allocation.probabilities, states_, random);
    allocation.mergers = rank_mergers(*estimate.model().emission, labels);
    for (const Criterion criterion :
         {Criterion::clusters, Criterion::local_level, Criterion::local_spread})
        std::ranges::copy(try_divisions(labels, criterion, random),
                          std::back_inserter(allocation.divisions));
    std::ranges::stable_sort(allocation.divisions, std::greater(), &Allocation::Division::gain);
    return allocation;
}

std::vector<Allocation::Merger> Starts::rank_mergers(const Emission &emission,
                                                     const std::vector<Index> &labels) const {
    std::vector<double> losses(states_ * states_);
    std::vector<double> densities(states_);
    for_some_rows(labels, states_, rows_per_comparison, [&](Index row, double weight) {
        emission.log_densities(data_, row, densities);
        for (Index into = 0; into < states_; ++into)
            losses[labels[row] * states_ + into] +=
                weight * std::fmin(densities[labels[row]] - densities[into], greatest_difference);
    });
    std::vector<Allocation::Merger> mergers;
    for (Index from = 0; from < states_; ++from) {
        const auto row = std::span(losses).subspan(from * states_, states_);
        row[from] = infinity;
        mergers.push_back({from, std::ranges::min_element(row) - row.begin()});
    }
    std::ranges::stable_sort(mergers, {}, [&](const Allocation::Merger &merger) {
        return losses[merger.from * states_ + merger.into];
    });
    return mergers;
}

std::vector<Allocation::Division> Starts::try_divisions(const std::vector<Index> &labels,
                                                        Criterion criterion, Random &random) const {
    std::array halves{labels, labels};
    for (Index state = 0; state < states_; ++state)
        divide(halves[0], state, unlabelled, criterion, random);
    for (Index row = 0; row < data_.rows(); ++row)
        halves[1][row] = halves[0][row] == unlabelled ? labels[row] : unlabelled;
    const auto whole = emission_of(labels, 0, random);
    std::vector<double> gains = switching_scores(labels, halves[0], states_);
    std::vector<double> before(states_);
    std::vector<double> after(states_);
    for (const auto &half : halves) {
        const auto emission = emission_of(half, 0, random);
        for_some_rows(half, states_, rows_per_comparison, [&](Index row, double weight) {
            whole->log_densities(data_, row, before);
            emission->log_densities(data_, row, after);
            gains[half[row]] +=
                weight * std::fmin(after[half[row]] - before[half[row]], greatest_difference);
        });
    }
    std::vector<Allocation::Division> divisions;
    divisions.reserve(states_);
    for (Index state = 0; state < states_; ++state)
        divisions.push_back({state, criterion, gains[state]});
    return divisions;
}

Points Starts::points_labelled(const std::vector<Index> &labels, Index state) const {
    Points points{points_.dimensions, {}};
    for (Index row = 0; row < data_.rows(); ++row)
        if (labels[row] == state)
            std::ranges::copy(points_[row], std::back_inserter(points.values));
    return points;
}

void Starts::divide(std::vector<Index> &labels, Index state, Index part, Criterion criterion,
                    Random &random) const {
    const auto halves = label(points_labelled(labels, state), 2, criterion, random);
    auto half = halves.begin();
    for (Index &own : labels)
        if (own == state && *half++ != 0)
            own = part;
}

std::vector<Index> Starts::component_labels(const std::vector<Index> &labels,
                                            Random &random) const {
    const Index components = mixture_->components();
    std::vector<Index> parts(labels.size(), unlabelled);
    for (Index state = 0; state < states_; ++state) {
        const Criterion criterion = random.below(5) == 0 ? Criterion::spread : Criterion::clusters;
        const auto groups = label(points_labelled(labels, state), components, criterion, random);
        auto group = groups.begin();
        for (Index row = 0; row < data_.rows(); ++row)
            if (labels[row] == state)
                parts[row] = state * components + *group++;
    }
    return parts;
}

Hmm Starts::regrouped(Index number, const Allocation &allocation) const {
    Random random(seed_, Purpose::fit_start, number);
    auto labels = draw_labels(allocation.probabilities, states_, random);
    // The rankings are rough, so every other start ignores them.
    const bool is_guided = number % 2 == 0;
    const Allocation::Merger merger =
        allocation.mergers[is_guided ? early_position(states_, random) : random.below(states_)];
    std::ranges::replace(labels, merger.from, merger.into);

    if (is_guided) {
        auto divisions = allocation.divisions;
        std::erase_if(divisions,
                      [&](const auto &division) { return division.state == merger.from; });
        const Allocation::Division &chosen =
            divisions[early_position(std::ssize(divisions), random)];
        divide(labels, chosen.state, merger.from, chosen.criterion, random);
    } else {
        const Index state = (merger.from + 1 + number / 2 % (states_ - 1)) % states_;
        divide(labels, state, merger.from, criterion_of(random.below(std::ssize(criteria))),
               random);
    }
    conform_labels(labels, data_.known(), states_, random);
    // A state cannot take up symbols or counts that its own rows happened to lack.
    const double blur = random.below(2) == 0 ? 0 : log_uniform(0.003, 0.1, random);
    return assemble(counted_transitions(data_, labels, states_), emission_of(labels, blur, random));
}

std::shared_ptr<const Emission> Starts::emission_of(const std::vector<Index> &labels, double blur,
                                                    Random &random) const {
    const auto parts = mixture_ != nullptr ? component_labels(labels, random) : labels;
    std::vector<double> statistics(background_.size());
    std::vector<double> weights(parts_.states());
    std::vector<double> sizes(parts_.states());
    for_some_rows(parts, parts_.states(), most_rows_per_state, [&](Index row, double weight) {
        sizes[parts[row]] += weights[parts[row]] = weight;
        parts_.accumulate(data_, row, weights, {}, statistics);
        weights[parts[row]] = 0;
    });
    const Index per_state = parts_.statistics_per_state();
    for (Index entry = 0; entry < std::ssize(statistics); ++entry)
        statistics[entry] += (1 + blur * sizes[entry / per_state]) * background_[entry];
    auto emission = parts_.maximise(data_, statistics, {}, rules_).emission;
    for (double &size : sizes)
        ++size;
    return mixture_ != nullptr ? mixture_->with_parts(std::move(emission), sizes) : emission;
}

Hmm Starts::assemble(std::vector<double> transition_weights,
                     std::shared_ptr<const Emission> emission) const {
    make_distributions(transition_weights, states_, problem_.least_probability);
    Hmm start{neutral_.initial, make_transitions(transition_weights, states_), std::move(emission),
              Names()};
    if (neutral_.variation)
        start.vary(neutral_.variation->resting_at(transition_weights));
    start = with_initial_rule(std::move(start), problem_.initial);
    if (!data_.known().empty())
        return start;
    return matched_to_priors(std::move(start), problem_.rules.priors, problem_.context.progress);
}

} // namespace markov
