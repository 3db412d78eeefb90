#include "capi/network.hpp"

using namespace markov;

markov_status markov_fit_hybrid(const markov_network *, const markov_observations *,
                                const markov_hybrid_options *, markov_model **,
                                markov_train_report *, markov_report *) {
    return guard([] { fail(MARKOV_ERROR_UNSUPPORTED, "there is no family \"network\""); });
}

markov_status markov_model_network(const markov_model *, markov_network **) {
    return guard([] { fail(MARKOV_ERROR_UNSUPPORTED, "there is no family \"network\""); });
}
