#include "support/fleet.h"

#include "support/random.h"

static double draw_value(char kind, double level, rng *random) {
    const double noise = random_normal(random);
    switch (kind) {
    case 'h':
        return 3 * level + 0.5 * noise / sqrt(-log(random_uniform(random)));
    case 'p':
        return exp(0.8 * level + 0.4 * noise);
    case 'c':
        return floor(3 * exp(0.8 * level + 0.5 * noise));
    case 's':
        return floor(1.5 * (level + random_uniform(random)));
    case 'b':
        return level + noise > 1.3 ? 1 : 0;
    case 'a':
        return remainder(1.8 * level + 0.5 * noise, 2 * M_PI);
    default:
        return 3 * level + noise;
    }
}

sequences draw_sequences(const char *kinds, int64_t count, int64_t length) {
    rng random = {8};
    sequences all = {.count = count, .lengths = SCRATCH(int64_t, count)};
    all.columns = (int64_t)strlen(kinds);
    for (int64_t index = 0; index < count; ++index) {
        const int64_t usual = length / 2 + random_below(&random, length);
        all.lengths[index] = index == 1 ? 0 : index == 3 ? 1 : usual;
        all.rows += all.lengths[index];
    }
    all.values = SCRATCH(double, all.rows *all.columns);
    all.states = SCRATCH(double, all.rows);
    double state = 0;
    for (int64_t row = 0; row < all.rows; ++row) {
        if (random_uniform(&random) < 0.2) {
            state = (double)random_below(&random, 3);
        }
        all.states[row] = state;
        const double level = state + 0.6 * (double)row / (double)all.rows;
        for (int64_t column = 0; column < all.columns; ++column) {
            all.values[row * all.columns + column] = draw_value(kinds[column], level, &random);
        }
    }
    return all;
}

static markov_array *rows_of(double *values, int64_t first, int64_t rows, int64_t columns) {
    if (values == NULL) {
        return NULL;
    }
    markov_array *array = SCRATCH(markov_array, 1);
    *array = (markov_array){.type = MARKOV_FLOAT64, .rank = 2, .shape = {rows, columns}};
    array->data = values + first * columns;
    return array;
}

markov_observations observations_in(const sequences *all, share part) {
    int64_t first = 0;
    int64_t rows = 0;
    for (int64_t index = 0; index < part.first + part.count; ++index) {
        *(index < part.first ? &first : &rows) += all->lengths[index];
    }
    SIZED(markov_observations, given);
    const markov_array *values = rows_of(all->values, first, rows, all->columns);
    assert_non_null(values);
    given.values = *values;
    given.lengths = all->lengths + part.first;
    given.sequences = part.count;
    given.covariates = rows_of(all->covariates, first, rows, all->covariate_columns);
    given.labels = rows_of(all->labels, first, rows, 1);
    given.allowed = rows_of(all->allowed, first, rows, 3);
    return given;
}

markov_observations all_observations(const sequences *all) {
    return observations_in(all, (share){0, all->count});
}

markov_observations own_observations(const sequences *all, const rank_place *at, share_kind kind) {
    const share part = share_of(at, kind, all->count);
    SIZED(markov_observations, nothing);
    return part.count > 0 ? observations_in(all, part) : nothing;
}

fit_outcome fit_share(markov_engine *engine, markov_observations given, int64_t states,
                      markov_fit_options options) {
    fit_outcome outcome = {.report = {.struct_size = sizeof(markov_fit_report)}};
    outcome.status =
        markov_fit(engine, &given, states, &options, &outcome.model, &outcome.report, NULL);
    assert_true((outcome.status == MARKOV_OK) == (outcome.model != NULL));
    if (outcome.model != NULL) {
        scratch_model(outcome.model);
    }
    return outcome;
}

static void assert_close(const char *name, double actual, double expected) {
    assert_that(is_near(actual, expected, 1e-9 * fmax(1, fabs(expected))),
                "%s has %.17g, not %.17g", name, actual, expected);
}

void assert_same_fit(const fit_outcome *actual, const fit_outcome *expected) {
    assert_ok(actual->status);
    assert_ok(expected->status);
    SIZED(markov_model_info, got);
    SIZED(markov_model_info, wanted);
    assert_ok(markov_model_describe(actual->model, &got));
    assert_ok(markov_model_describe(expected->model, &wanted));
    assert_int_equal(got.parameter_count, wanted.parameter_count);
    for (int64_t index = 0; index < got.parameter_count; ++index) {
        const markov_array *a = &got.parameters[index].values;
        const markov_array *b = &wanted.parameters[index].values;
        int64_t size = 1;
        for (int32_t axis = 0; axis < b->rank; ++axis) {
            assert_int_equal(a->shape[axis], b->shape[axis]);
            size *= b->shape[axis];
        }
        for (int64_t entry = 0; entry < size; ++entry) {
            assert_close(got.parameters[index].name, ((const double *)a->data)[entry],
                         ((const double *)b->data)[entry]);
        }
    }
    const markov_fit_report *a = &actual->report;
    const markov_fit_report *b = &expected->report;
    assert_close("log_likelihood", a->log_likelihood, b->log_likelihood);
    assert_close("bic", a->bic, b->bic);
    assert_int_equal(a->free_parameters, b->free_parameters);
    assert_int_equal(a->rounds, b->rounds);
    assert_int_equal(a->converged, b->converged);
    assert_int_equal(a->starts, b->starts);
    assert_int_equal(a->unused_states, b->unused_states);
    assert_int_equal(a->floored_states, b->floored_states);
    assert_int_equal(a->ridged_states, b->ridged_states);
}

void assert_same_on_all(const rank_place *at, const fit_outcome *own) {
    enum { ROOM = 1 << 14 };
    const char *json = NULL;
    assert_ok(markov_model_to_json(own->model, &json));
    char text[ROOM] = {0};
    char first[ROOM];
    assert_true(snprintf(text, ROOM, "%s %a %a %lld", json, own->report.log_likelihood,
                         own->report.bic, (long long)own->report.rounds) < ROOM);
    memcpy(first, text, ROOM);
    const markov_array bytes = {.data = first, .type = MARKOV_UINT8, .rank = 1, .shape = {ROOM}};
    assert_ok(markov_executor_broadcast(at->executor, 0, &bytes));
    assert_string_equal(text, first);
}
