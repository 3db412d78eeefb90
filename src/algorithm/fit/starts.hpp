// Starting models for any family: label the rows, and take an M-step on the labels.
#pragma once

#include "algorithm/fit/labels.hpp"
#include "algorithm/fit/round.hpp"
#include "model/families/mixture.hpp"

namespace markov {

/// How a fitted model shares out the rows, as the ground for starts near it.
struct Allocation {
    struct Merger {
        Index from;
        Index into;
    };

    struct Division {
        Index state;
        Criterion criterion;
        double gain;
    };

    /// Rows x states.
    std::vector<double> probabilities;
    /// For each state, the one that could best take over its rows; the least loss comes first.
    std::vector<Merger> mergers;
    /// Trial divisions of each state; the greatest gain comes first.
    std::vector<Division> divisions;
};

/// A start depends only on the seed, its number and its arguments. Any thread may ask for one.
class Starts {
public:
    /// The problem and `neutral` must outlive this object.
    Starts(const Problem &problem, const Hmm &neutral, std::uint64_t seed);

    /// The fit of all rows by one distribution, in every state.
    const Emission &pooled() const { return *pooled_; }

    /// A start from the data alone.
    Hmm fresh(Index number) const;

    Allocation allocate(const Estimate &estimate) const;
    /// A start that frees one state by a merger, and gives it part of another's rows. This mends
    /// what EM cannot: two states on one cluster while one state covers two.
    Hmm regrouped(Index number, const Allocation &allocation) const;

private:
    std::vector<Allocation::Merger> rank_mergers(const Emission &emission,
                                                 const std::vector<Index> &labels) const;
    std::vector<Allocation::Division> try_divisions(const std::vector<Index> &labels,
                                                    Criterion criterion, Random &random) const;
    /// Gives some of the rows of `state` the label `part`.
    void divide(std::vector<Index> &labels, Index state, Index part, Criterion criterion,
                Random &random) const;
    /// Each state's own rows, with some of all the rows mixed in: `blur` as many, and one more.
    std::shared_ptr<const Emission> emission_of(const std::vector<Index> &labels, double blur,
                                                Random &random) const;
    /// Divides each state's rows among its components, numbered as Mixture::parts() are.
    std::vector<Index> component_labels(const std::vector<Index> &labels, Random &random) const;
    /// The points of the rows that have a label.
    Points points_labelled(const std::vector<Index> &labels, Index state) const;
    Hmm assemble(std::vector<double> transition_weights,
                 std::shared_ptr<const Emission> emission) const;

    const Problem &problem_;
    /// Without the priors, which would draw a group of rows to whichever state it is labelled as.
    UpdateRules rules_;
    const Data &data_;
    const Hmm &neutral_;
    Index states_;
    /// Null unless the neutral emission is one.
    const Mixture *mixture_;
    /// The distributions that labels are fitted to: the neutral states, or their components.
    const Emission &parts_;
    std::uint64_t seed_;
    Points points_;
    /// The statistics of an average row, in every part.
    std::vector<double> background_;
    std::shared_ptr<const Emission> pooled_;
};

} // namespace markov
