#include "support/jobs.h"

#include "support/sparse.h"

const char *job_label(job_kind job) {
    static const char *const labels[JOB_COUNT] = {"score", "filter", "smooth", "Viterbi", "EM"};
    return labels[job];
}

static markov_type type_or(markov_type type, markov_type fallback) {
    return type != 0 ? type : fallback;
}

static markov_observations lay_out(markov_engine *engine, const problem *given,
                                   array_layout layout) {
    const int64_t columns = column_count(&given->model);
    double *values = SCRATCH(double, (given->rows * columns));
    for (int64_t i = 0; i < given->rows * columns; ++i) {
        const bool coded = layout.missing_code != 0 && isnan(given->values[i]);
        values[i] = coded ? (double)layout.missing_code : given->values[i];
    }
    const buffer input = new_buffer(type_or(layout.input_type, MARKOV_FLOAT64), layout.input_order,
                                    given->rows, columns == 1 ? AS_VECTOR : columns);
    fill_buffer(&input, values);
    markov_observations observations = observations_of(given);
    observations.values = input.array;
    observations.has_missing_code = layout.missing_code != 0;
    observations.missing_code = layout.missing_code;
    if (layout.in_data_handle) {
        markov_data *data = NULL;
        assert_ok(markov_data_create(engine, &observations, &data));
        observations = (markov_observations){.struct_size = sizeof observations, .data = data};
        scratch_data(data);
        drain_buffer(&input); /* The handle must hold a copy. */
    }
    return observations;
}

static buffer output_for(job_kind job, const problem *given, array_layout layout) {
    if (job == FILTER || job == SMOOTH) {
        return new_buffer(type_or(layout.probability_type, MARKOV_FLOAT64), layout.output_order,
                          given->rows, given->model.states);
    }
    return new_buffer(type_or(layout.path_type, MARKOV_INT32), layout.output_order,
                      job == VITERBI ? given->rows : 0, AS_VECTOR);
}

job_call prepare_job(job_kind job, markov_engine *engine, const problem *given,
                     array_layout layout) {
    const int64_t sequences = sequence_count(given);
    job_call call = {.job = job, .engine = engine, .total = 1};
    call.model =
        (layout.sparse_transitions ? create_sparse_model : create_model)(engine, &given->model);
    call.observations = lay_out(engine, given, layout);
    call.options.struct_size = sizeof call.options;
    call.output = output_for(job, given, layout);
    call.scores = new_buffer(MARKOV_FLOAT64, C_ORDER, sequences, AS_VECTOR);
    call.impossible_steps = new_buffer(MARKOV_INT64, C_ORDER, sequences, AS_VECTOR);
    call.each = (markov_sequence_results){sizeof call.each, sequences, call.scores.array.data,
                                          call.impossible_steps.array.data};
    call.report.struct_size = sizeof call.report;
    return call;
}

static markov_status fit_one_round(job_call *call) {
    SIZED(markov_fit_options, options);
    SIZED(markov_fit_report, fit);
    options.progress = call->options.progress;
    options.user_data = call->options.user_data;
    options.start = call->model;
    options.max_rounds = 1;
    options.tolerance = -1;
    const markov_status status = markov_fit(call->engine, &call->observations, 0, &options,
                                            &call->fitted, &fit, &call->report);
    if (status == MARKOV_OK) {
        scratch_model(call->fitted);
        call->total = fit.log_likelihood;
        assert_int_equal(fit.rounds, 1);
    }
    return status;
}

markov_status call_job(job_call *call) {
    if (call->job == EM_ROUND) {
        return fit_one_round(call);
    }
    if (call->job == SCORE) {
        return markov_score(call->model, &call->observations, &call->options, &call->total,
                            &call->each, &call->report);
    }
    return (call->job == FILTER   ? markov_filter
            : call->job == SMOOTH ? markov_smooth
                                  : markov_viterbi)(call->model, &call->observations,
                                                    &call->options, &call->output.array,
                                                    &call->total, &call->each, &call->report);
}

void assert_outputs_untouched(const job_call *call) {
    assert_untouched(&call->output);
    assert_untouched(&call->scores);
    assert_untouched(&call->impossible_steps);
    assert_near(call->total, 1, 0);
    assert_null(call->fitted);
}

outcome run_job_as(job_kind job, markov_engine *engine, const problem *given, array_layout layout) {
    job_call call = prepare_job(job, engine, given, layout);
    assert_that(call_job(&call) == MARKOV_OK, "%s failed: %s", job_label(job), markov_last_error());
    outcome result = {.total = call.total, .report = call.report};
    result.scores = drain_buffer(&call.scores);
    result.impossible_steps = drain_buffer(&call.impossible_steps);
    result.output = drain_buffer(&call.output);
    result.output_count = call.output.rows * call.output.columns;
    if (job == EM_ROUND) {
        result.fitted = read_model(layout.sparse_transitions ? densified(call.fitted) : call.fitted,
                                   &given->model);
    }
    return result;
}

outcome run_job(job_kind job, markov_engine *engine, const problem *given) {
    return run_job_as(job, engine, given, (array_layout){0});
}

static void assert_same_bits(job_kind job, const char *what, const double *a, const double *b,
                             int64_t count) {
    assert_that(memcmp((const void *)a, (const void *)b, (size_t)count * sizeof *a) == 0,
                "%s: the bits of the %s differ", job_label(job), what);
}

void assert_identical(job_kind job, const problem *given, const outcome *a, const outcome *b) {
    const hmm *model = &given->model;
    assert_same_bits(job, "total", &a->total, &b->total, 1);
    assert_same_bits(job, "scores", a->scores, b->scores, sequence_count(given));
    assert_same_bits(job, "output", a->output, b->output, a->output_count);
    if (job == EM_ROUND) {
        assert_same_bits(job, "initial", a->fitted.initial, b->fitted.initial, model->states);
        assert_same_bits(job, "transitions", a->fitted.transitions, b->fitted.transitions,
                         model->states * model->states);
        assert_same_bits(job, "emissions", a->fitted.emissions, b->fitted.emissions,
                         model->states * model->width);
        assert_same_bits(job, "covariances", a->fitted.covariances, b->fitted.covariances,
                         covariance_count(model));
    }
}
