#include "model/emission.hpp"

#include "model/families/families.hpp"
#include "model/families/scalar_columns.hpp"

namespace markov {

Emission::Emission(Index states, Index columns, std::vector<Parameter> parameters)
    : states_(states), columns_(columns), parameters_(std::move(parameters)) {}

void Emission::check(const Data &data) const {
    if (data.columns() != columns_)
        reject("observations has ", data.columns(), " columns, but this ", family(),
               " model needs ", columns_);
    check_values(data);
    data.known().check(states_);
}

Support Emission::support(Index) const {
    return Support::continuous;
}

double Emission::cdf(Index, Index, double) const {
    fail(MARKOV_ERROR_UNSUPPORTED, "the ", family(), " family has no distribution function");
}

double Emission::survival(Index, Index, double) const {
    fail(MARKOV_ERROR_UNSUPPORTED, "the ", family(), " family has no distribution function");
}

double Emission::mean(Index, Index) const {
    fail(MARKOV_ERROR_UNSUPPORTED, "the ", family(), " family has no mean observation");
}

std::vector<double> Emission::coordinates(const Data &) const {
    return {};
}

Index Emission::scored_rows(const Data &data) const {
    return data.range().has_missing ? data.moments().observed_rows : data.rows();
}

void Emission::sample_given(Index state, Random &random, std::span<const double>,
                            std::span<double> row) const {
    sample(state, random, row);
}

double Emission::width(Index, Index) const {
    return 1;
}

std::vector<double> Emission::units(std::string_view) const {
    return {};
}

Pivots Emission::better_pivots(std::span<const double>, const Pivots &) const {
    return {};
}

std::vector<PriorForm> Emission::prior_forms() const {
    return {};
}

void Emission::check_priors(const Priors &) const {}

double Emission::log_prior(const Priors &) const {
    return 0;
}

double Emission::float32_leverage(const Data &) const {
    return 0;
}

bool Emission::uses_patterns(const Data &) const {
    return false;
}

void Emission::add_shared_log_density(const Data &, std::span<double>) const {}

const Family &find_family(std::string_view name, std::string_view covariance) {
    std::string known;
    for (const Family *family : {&gaussian_family, &poisson_family, &categorical_family,
                                 &mixture_family, &multinomial_family, &regression_family,
                                 &network_family, &likelihood_family, &log_likelihood_family}) {
        if (family->name == name) {
            if (!covariance.empty() && !family->has_covariance)
                reject("covariance is \"", covariance, "\", but the ", name, " family has none");
            return *family;
        }
        known += text(known.empty() ? "" : ", ", family->name);
    }
    if (names_scalar_columns(name)) {
        if (!covariance.empty())
            reject("covariance is \"", covariance, "\", but the ", name, " family has none");
        return scalar_columns_family;
    }
    for (const ScalarFamily *family : scalar_families())
        if (known.find(text(family->name, ",")) == std::string::npos)
            known += text(", ", family->name);
    reject("family is \"", name, "\", but must be one of ", known,
           ", or a list with a scalar family for each column");
}

} // namespace markov
