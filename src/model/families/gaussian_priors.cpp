#include "model/families/gaussian_priors.hpp"

#include "model/families/covariance.hpp"

namespace markov {
namespace {

constexpr std::string_view means_name = "means";
constexpr std::string_view means_weight_name = "means_weight";
constexpr std::string_view scatter_name = "covariances_scatter";
constexpr std::string_view scatter_weight_name = "covariances_weight";

PriorForm means_form(Index states, Index columns) {
    return {.name = means_name,
            .shape = {states, columns},
            .may_be_negative = true,
            .is_location = true};
}

} // namespace

GaussianPriors::GaussianPriors(const Priors &priors)
    : means(priors[means_name]), means_weight(priors[means_weight_name]),
      scatter(priors[scatter_name]), scatter_weight(priors[scatter_weight_name]) {}

std::vector<PriorForm> GaussianPriors::forms(Index states, Index columns) {
    return {means_form(states, columns),
            {means_weight_name, {states, columns}},
            {scatter_name, {states, columns}},
            {scatter_weight_name, {states}}};
}

std::vector<PriorForm> GaussianPriors::forms(Index states, const Parameter &covariances) {
    const Index side = covariances.shape.back();
    const bool is_shared = covariances.is_shared;
    return {
        means_form(states, side),
        {means_weight_name, {states}},
        {.name = scatter_name,
         .shape = covariances.shape,
         .may_be_negative = side > 1,
         .is_shared = is_shared},
        {.name = scatter_weight_name, .shape = {is_shared ? 1 : states}, .is_shared = is_shared}};
}

std::vector<double> GaussianPriors::scatter_matrices(const Parameter &state_means,
                                                     const Parameter &covariances) const {
    const Index side = covariances.shape.back();
    std::vector<double> matrices(scatter.values().begin(), scatter.values().end());
    matrices.resize(covariances.values.size());
    const Index sharers = state_means.shape[0] * side * side / std::ssize(matrices);
    for (Index state = 0; state < std::ssize(means_weight.values()); ++state) {
        double *matrix = &matrices[state / sharers * side * side];
        const auto distance = [&](Index column) {
            return state_means.values[state * side + column] - means[state * side + column];
        };
        for (Index a = 0; a < side; ++a)
            for (Index b = 0; b < side; ++b)
                matrix[a * side + b] += means_weight[state] * distance(a) * distance(b);
    }
    return matrices;
}

void GaussianPriors::check_matrices(const Parameter &covariances) const {
    const Index side = covariances.shape.back();
    const auto all = scatter.values();
    for (Index index = 0; index * side * side < std::ssize(all); ++index)
        if (!is_scatter_matrix(all.subspan(index * side * side, side * side), side))
            reject("the prior ", scatter_name, place_of_matrix(covariances.shape, index),
                   " is not symmetric and positive semidefinite");
}

} // namespace markov
