/* Hidden Markov models, and their files. Part of <markov/markov.h>. */
#ifndef MARKOV_MODEL_H
#define MARKOV_MODEL_H

#include <markov/engine.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The parameters of a hidden Markov model, with their copy on the device. */
typedef struct markov_model markov_model;

/**
 * A model with N states has the parameters "transitions" (N x N), "initial" (N; uniform if left
 * out), and those of its family, for D columns or M symbols:
 *
 * - "gaussian": "means" (N x D) and "covariances" (full N x D x D, diag N x D, spherical N, tied
 *   D x D). With one column, the dimensions of extent D may be left out.
 * - "poisson": "rates" (N x D, or N), independent across columns.
 * - "categorical": "probabilities" (N x M), for one column of symbols from 0 to M - 1.
 * - "gaussian_mixture": "weights" (N x M) of M components, "means" (N x M x D) and "covariances"
 *   (full N x M x D x D, diag N x M x D, spherical N x M, tied N x D x D).
 * - "multinomial": "probabilities" (N x D), for a row of counts given their total.
 * - "regression": "intercepts" (N), "coefficients" (N x R), "lag_coefficients" (N x P) and
 *   "variances" (N, or tied 1), for a response and then R columns of regressors. Either kind of
 *   coefficient may be left out. The first P rows of a sequence are conditioned on.
 * - Another family of markov_distribution: its parameters (each N x D, or N), independent across
 *   columns.
 * - A list such as "gamma,categorical", with one of those or "categorical" for each column: each
 *   column's parameters with its number, as "shapes_0" (N) and "probabilities_1" (N x M). If just
 *   one column is categorical, the model's symbols are its symbols.
 * - "network": those of the markov_network that `layers` describes, with an output for each state;
 *   the "state_priors" (N, all positive) under which it was trained; and "window" (2; zeros if left
 *   out), the earlier and the later rows that it reads with each row. A state's log-density is its
 *   log-posterior less its log-prior, so a score is a scaled likelihood.
 * - "likelihood" and "log_likelihood": none. The observations have a column for each state.
 *
 * With up to 128 states, the transitions may vary in time with the covariates x of the
 * observations:
 *
 * - If "transitions" is K x N x N, then x is one column, and chooses a matrix from 0 to K - 1.
 * - With "transition_slopes" (C x N x N, with zero diagonals) they are a multinomial logit. Each
 *   transitions[i][j] is multiplied by exp(sum over c of slopes[c][i][j] * (x[c] - centres[c])),
 *   and each row divided by its sum. The centres are "covariate_centres" (C; zeros if left out).
 *
 * Sparse transitions are compressed sparse rows. "transitions" is then a vector of E probabilities,
 * row after row, with two more parameters that hold whole numbers of any type:
 *
 * - "transition_starts" (N + 1): each row's first entry, and then E. No row may be empty.
 * - "transition_targets" (E): each entry's column. Within a row they must ascend without repeats.
 */
typedef struct markov_model_spec {
    uint64_t struct_size;
    const char *family;
    /** For "gaussian": "full" (the default), "diag", "spherical" or "tied". Likewise for a mixture;
     * a regression is "full" or "tied". */
    const char *covariance;
    const markov_parameter *parameters;
    int64_t parameter_count;
    /** Non-zero divides each distribution by its sum. Otherwise sums must be within rounding of 1.
     */
    int32_t normalise;
    /** Optional: a distinct name for each column. */
    const char *const *column_names;
    int64_t column_name_count;
    /** Optional, with one categorical column: a distinct name for each symbol. */
    const char *const *symbol_names;
    int64_t symbol_name_count;
    /** Optional, if the transitions vary: a distinct name for each covariate. */
    const char *const *covariate_names;
    int64_t covariate_name_count;
    /** For "network", as in markov_network_spec. */
    const char *layers;
} markov_model_spec;

MARKOV_API markov_status markov_model_create(markov_engine *engine, const markov_model_spec *spec,
                                             markov_model **model);

MARKOV_API void markov_model_destroy(markov_model *model);

/** The model owns the strings and arrays here; they live as long as it does. */
typedef struct markov_model_info {
    uint64_t struct_size;
    const char *family;
    /** Empty unless the family has a choice of them. */
    const char *covariance;
    int64_t states;
    int64_t columns;
    /** 0 unless just one column is categorical. */
    int64_t symbols;
    /** The degrees of freedom of all its parameters. */
    int64_t free_parameters;
    /**
     * "initial", "transitions", the family's, then those of a logit or of sparse transitions:
     * packed, read-only float64.
     */
    const markov_parameter *parameters;
    int64_t parameter_count;
    const char *const *column_names;
    int64_t column_name_count;
    const char *const *symbol_names;
    int64_t symbol_name_count;
    /** The columns of covariates that it needs; 0 unless its transitions vary in time. */
    int64_t covariates;
    /** The matrices that the covariate chooses from; otherwise 0. */
    int64_t transition_matrices;
    const char *const *covariate_names;
    int64_t covariate_name_count;
    /** 0 unless the family is "gaussian_mixture". */
    int64_t components;
    /** 0 unless the family is "regression". */
    int64_t lags;
    /** Empty unless the family is "network". */
    const char *layers;
} markov_model_info;

MARKOV_API markov_status markov_model_describe(const markov_model *model, markov_model_info *info);

/**
 * Copies the parameter `name` into `values`, whose dimensions of extent 1 may be left out. Only
 * "transition_starts" and "transition_targets" may be copied into integers.
 */
MARKOV_API markov_status markov_model_get(const markov_model *model, const char *name,
                                          const markov_array *values);

/**
 * Makes a new model like `model`, with `count` parameters replaced. In a sparse model, a vector of
 * "transitions" replaces the entries' values, and a matrix makes the new model dense.
 */
MARKOV_API markov_status markov_model_set(const markov_model *model,
                                          const markov_parameter *parameters, int64_t count,
                                          markov_model **changed);

/** Writes the model as JSON. The file is replaced whole or not at all. */
MARKOV_API markov_status markov_model_save(const markov_model *model, const char *path);

MARKOV_API markov_status markov_model_load(markov_engine *engine, const char *path,
                                           markov_model **model);

/** Gives the text that markov_model_save() writes. The model owns it. */
MARKOV_API markov_status markov_model_to_json(const markov_model *model, const char **json);

MARKOV_API markov_status markov_model_from_json(markov_engine *engine, const char *json,
                                                markov_model **model);

#ifdef __cplusplus
}
#endif

#endif
