#include "capi/varying.hpp"

namespace markov {
namespace {

/// Bounds what each start of a search holds.
constexpr Index most_searched_entries = Index{1} << 26;

} // namespace

Covariates read_covariates(const markov_array *array, const std::vector<Index> &starts) {
    return array != nullptr ? Covariates(ArrayView(array, "covariates"), starts) : Covariates();
}

Hmm with_requested_variation(Hmm base, const markov_fit_options &given, const Data &data) {
    const Index matrices = given.transition_matrices;
    if (given.start != nullptr) {
        const Index actual = base.variation ? base.variation->matrices() : 0;
        if (matrices != 0 && matrices != actual)
            reject("options.transition_matrices is ", matrices, ", but options.start has ",
                   actual > 0 ? text(actual) : "none to choose from");
    } else if (matrices != 0 || !data.covariates().empty()) {
        const Index most = most_searched_entries / (base.states() * base.states());
        if (matrices < 0 || matrices > most)
            reject("options.transition_matrices is ", matrices, ", but must be from 0 to ", most);
        base.vary(neutral_variation(base.states(), matrices, data.covariates()));
    }
    base.check(data.covariates());
    return base;
}

} // namespace markov
