#include "support/fitting.h"

markov_status try_fit(markov_engine *engine, const problem *given, int64_t states,
                      markov_fit_options options, fitted *result) {
    const markov_observations observations = observations_of(given);
    *result = (fitted){.report = {.struct_size = sizeof(markov_fit_report), .rounds = -1}};
    const markov_status status =
        markov_fit(engine, &observations, states, &options, &result->handle, &result->report, NULL);
    if (status == MARKOV_OK) {
        scratch_model(result->handle);
        result->model = read_model(result->handle, &given->model);
    } else {
        assert_null(result->handle);
        assert_int_equal(result->report.rounds, -1);
    }
    return status;
}

fitted fit_onwards(markov_engine *engine, const problem *given, markov_fit_options options) {
    fitted result;
    options.start = create_model(engine, &given->model);
    assert_ok(try_fit(engine, given, 0, options, &result));
    return result;
}

fitted fit_afresh(markov_engine *engine, const problem *given, markov_fit_options options) {
    const markov_model_spec spec = spec_of(&given->model);
    fitted result;
    options.family = spec.family;
    options.covariance = spec.covariance;
    options.symbols = given->model.family == CATEGORICAL ? given->model.width : 0;
    assert_ok(try_fit(engine, given, given->model.states, options, &result));
    return result;
}
