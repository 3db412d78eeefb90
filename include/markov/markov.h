/**
 * @file
 * libmarkov: Markov chains and hidden Markov models on SIMD CPUs and OpenCL devices.
 *
 * Conventions
 * - A call that fails returns a status other than MARKOV_OK, and markov_last_error() says why.
 *   Bad input is found before anything is written, so outputs are left as they were.
 * - Structs that begin with `struct_size` only grow at the end. Zero one, set `struct_size` to
 *   its sizeof, and fill in what you need: a zero field means the default. NULL options mean all
 *   defaults, and any report may be NULL.
 * - The caller allocates numeric outputs. Positions in messages and results count from 0.
 * - Chains, models and data are immutable. Every handle may be shared between threads, and each
 *   keeps its engine alive, so handles may be destroyed in any order. Destroying NULL does nothing.
 * - Strings are UTF-8.
 */
#ifndef MARKOV_MARKOV_H
#define MARKOV_MARKOV_H

#include <stdint.h>

#if defined(__GNUC__) && !defined(SWIG)
#define MARKOV_API __attribute__((visibility("default")))
#else
#define MARKOV_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status ---------------------------------------------------------------------------------- */

/** What became of a call. */
typedef enum markov_status {
    MARKOV_OK = 0,
    /** An argument, a parameter or an observation is not valid. */
    MARKOV_ERROR_INVALID_ARGUMENT = 1,
    /** A sequence has probability zero under the model. */
    MARKOV_ERROR_IMPOSSIBLE = 2,
    /** The request is valid, but this build, processor or model cannot serve it. */
    MARKOV_ERROR_UNSUPPORTED = 3,
    /** The named device is absent or has failed. */
    MARKOV_ERROR_DEVICE = 4,
    MARKOV_ERROR_OUT_OF_MEMORY = 5,
    /** A file could not be read or written. */
    MARKOV_ERROR_IO = 6,
    /** A model file or string is broken, or is from a newer release. */
    MARKOV_ERROR_FORMAT = 7,
    /** The progress callback returned non-zero. Numeric outputs may be partly written. */
    MARKOV_ERROR_CANCELLED = 8,
    /** A fault in the library. */
    MARKOV_ERROR_INTERNAL = 9
} markov_status;

/** The message of this thread's latest failed call. Valid until its next failed call. */
MARKOV_API const char *markov_last_error(void);

/** The library's version, as "major.minor.patch". */
MARKOV_API const char *markov_version(void);

/* ---- Arrays ---------------------------------------------------------------------------------- */

/** Element types, in the machine's byte order. */
typedef enum markov_type {
    MARKOV_FLOAT64 = 1,
    MARKOV_FLOAT32 = 2,
    MARKOV_INT64 = 3,
    MARKOV_INT32 = 4,
    MARKOV_INT16 = 5,
    MARKOV_INT8 = 6,
    MARKOV_UINT8 = 7
} markov_type;

#define MARKOV_MAX_RANK 4

/**
 * A view of the caller's memory, in any order and with any strides.
 *
 * Inputs take every element type. Outputs of real numbers take MARKOV_FLOAT64 or MARKOV_FLOAT32,
 * and outputs of states take any integer type that can hold them. An output must not overlap an
 * input, except where a call says so.
 */
typedef struct markov_array {
    /** The first element. May be NULL when there are no elements. */
    void *data;
    /** A markov_type. */
    int32_t type;
    /** The number of dimensions, from 0 to MARKOV_MAX_RANK. */
    int32_t rank;
    int64_t shape[MARKOV_MAX_RANK];
    /** Bytes between neighbours along each dimension. All zero means packed, in C order. */
    int64_t strides[MARKOV_MAX_RANK];
} markov_array;

/** An array with the name of the parameter that it holds. */
typedef struct markov_parameter {
    const char *name;
    markov_array values;
} markov_parameter;

#ifndef SWIG
/** Describes `count` packed elements. */
static inline markov_array markov_vector(const void *data, markov_type type, int64_t count) {
    markov_array array = {(void *)data, (int32_t)type, 1, {count, 0, 0, 0}, {0, 0, 0, 0}};
    return array;
}

/** Describes a packed matrix in C order. */
static inline markov_array markov_matrix(const void *data, markov_type type, int64_t rows,
                                         int64_t columns) {
    markov_array array = {(void *)data, (int32_t)type, 2, {rows, columns, 0, 0}, {0, 0, 0, 0}};
    return array;
}
#endif

/* ---- Progress and reports -------------------------------------------------------------------- */

/** How far a call has come. The library owns it, and it is valid during the callback. */
typedef struct markov_progress {
    uint64_t struct_size;
    /** An estimate from 0 to 1 that never falls. */
    double fraction;
    /** In a fit, the finished rounds of the run being carried to convergence; otherwise 0. */
    int64_t round;
    /** In a fit, the best log-likelihood so far; otherwise, and before there is one, NaN. */
    double log_likelihood;
} markov_progress;

/**
 * Runs on the calling thread: once before the work, then about 20 times a second, and in a fit
 * also before and after every round of the last run. A non-zero result cancels the call.
 */
typedef int32_t (*markov_progress_callback)(void *user_data, const markov_progress *progress);

/** Options of the calls that have no others. */
typedef struct markov_call_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
} markov_call_options;

/** The arithmetic of the recursions. Scores and statistics total in float64 under both. */
typedef enum markov_precision {
    MARKOV_PRECISION_FLOAT64 = 0,
    /** float32 where its error bounds hold, and float64 where they do not. */
    MARKOV_PRECISION_FLOAT32 = 1
} markov_precision;

/** What ran. After a fit, the counts are those of its last pass over the data. */
typedef struct markov_report {
    uint64_t struct_size;
    /** "cpu", "opencl" or "reference". */
    char backend[16];
    /** The name of the processor or device. */
    char device[128];
    /** On the CPU "baseline", "avx2" or "avx512"; otherwise empty. */
    char instruction_set[16];
    /** "narrow", "medium" or "wide"; empty when no tuned kernel ran. */
    char shape[16];
    /** The markov_precision that ran: float64 when float32 could not keep its bounds. */
    int32_t precision;
    /** The time chunks that the sequences were cut into; an uncut sequence is one. */
    int64_t chunks;
    /** The times that a chunk ran again because its guessed boundary did not stand. */
    int64_t reruns;
    /** The chunks that ran in log space because scaled probabilities could not be trusted. */
    int64_t wide_range_lanes;
    /** The steps by which chunks began early; 0 when they ran one after another. */
    int64_t warm_up;
    /** The sequences of probability zero. */
    int64_t impossible_sequences;
} markov_report;

/* ---- Devices and engines --------------------------------------------------------------------- */

/** One place where work can run. */
typedef struct markov_device_info {
    uint64_t struct_size;
    /** What selects it in markov_engine_options: "cpu" or "opencl:N". */
    char id[16];
    char name[128];
    /** "cpu", "gpu" or "accelerator". */
    char kind[16];
    int64_t compute_units;
    int64_t memory_bytes;
    /** Non-zero if it has float64 arithmetic, without which an engine refuses it. */
    int32_t has_float64;
} markov_device_info;

/** Counts the devices: the CPU, then each OpenCL device. With no OpenCL driver the count is 1. */
MARKOV_API markov_status markov_device_count(int64_t *count);

/** Describes device `index`. Index 0 is the CPU; OpenCL devices follow, the strongest first. */
MARKOV_API markov_status markov_device_describe(int64_t index, markov_device_info *info);

/** Owns the threads, the OpenCL context and the compiled kernels. */
typedef struct markov_engine markov_engine;

typedef struct markov_engine_options {
    uint64_t struct_size;
    /**
     * "auto", "cpu", "opencl" (the strongest device), "opencl:N" or "reference". The default is
     * $MARKOV_DEVICE, else "auto". A named device never falls back to another.
     */
    const char *device;
    /** A markov_precision. */
    int32_t precision;
    /** The default is $MARKOV_THREADS, else every core that the process may use. */
    int32_t threads;
} markov_engine_options;

MARKOV_API markov_status markov_engine_create(const markov_engine_options *options,
                                              markov_engine **engine);

MARKOV_API void markov_engine_destroy(markov_engine *engine);

/**
 * Forces a choice that the engine would otherwise make, for tests and diagnosis. The value "auto"
 * gives the choice back. Calls that have already begun are not affected.
 *
 * - "instruction_set": "baseline", "avx2" or "avx512"; unsupported if the processor lacks it.
 * - "shape": "narrow", "medium" or "wide". A call with more states than the shape holds (narrow
 *   16, medium 128) is unsupported.
 * - "chunk_length": the most steps in a time chunk.
 * - "warm_up": the steps by which a chunk begins early, at least 1.
 * - "device_memory": the bytes of device memory that one call may use for data and scratch.
 */
MARKOV_API markov_status markov_engine_set(markov_engine *engine, const char *name,
                                           const char *value);

/** The bytes of OpenCL device memory that the engine and its children hold now. */
MARKOV_API markov_status markov_engine_device_memory(const markov_engine *engine, int64_t *bytes);

/* ---- Markov chains --------------------------------------------------------------------------- */

/** A transition matrix, with its copy on the device. */
typedef struct markov_chain markov_chain;

typedef struct markov_chain_options {
    uint64_t struct_size;
    /** Non-zero divides each row by its sum. Otherwise sums must be within rounding of 1. */
    int32_t normalise;
    /** Non-zero reads the matrix in place; it must then outlive the chain, unchanged. */
    int32_t borrow;
} markov_chain_options;

/** Makes a chain from a square matrix whose row i holds the probabilities of leaving state i. */
MARKOV_API markov_status markov_chain_create(markov_engine *engine, const markov_array *transitions,
                                             const markov_chain_options *options,
                                             markov_chain **chain);

MARKOV_API void markov_chain_destroy(markov_chain *chain);

MARKOV_API markov_status markov_chain_states(const markov_chain *chain, int64_t *states);

/**
 * Advances `start` by exactly `steps` transitions. `start` is one vector, or a matrix with a vector
 * in each row, of non-negative weights; each keeps its total. `result` has the same shape and may
 * be the same memory.
 */
MARKOV_API markov_status markov_step(const markov_chain *chain, const markov_array *start,
                                     int64_t steps, const markov_call_options *options,
                                     const markov_array *result, markov_report *report);

typedef enum markov_converge_method {
    /** Elimination where it is affordable, else iteration. */
    MARKOV_CONVERGE_AUTO = 0,
    /** Subtraction-free elimination: accurate to rounding, and cubic in the states. */
    MARKOV_CONVERGE_ELIMINATION = 1,
    /** An accelerated iteration on the engine's device. */
    MARKOV_CONVERGE_ITERATION = 2
} markov_converge_method;

typedef struct markov_converge_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** The bound on an iteration's estimated L1 error, per unit of weight. The default is 1e-10. */
    double tolerance;
    /** The most matrix products that an iteration may take. The default is 10,000. */
    int64_t max_steps;
    /** A markov_converge_method. */
    int32_t method;
} markov_converge_options;

typedef struct markov_converge_report {
    uint64_t struct_size;
    /** Non-zero if the result is within the tolerance. Not converging is no error. */
    int32_t converged;
    /** The markov_converge_method that ran. */
    int32_t method;
    /** Non-zero if the start reaches a periodic closed class, so that a limit need not exist. */
    int32_t periodic;
    /** The matrix products of an iteration; 0 for elimination. */
    int64_t steps;
    /** The L1 distance between the result and its next step. */
    double residual;
    /** The estimated L1 error; infinite when there is no estimate. */
    double error_estimate;
} markov_converge_report;

/**
 * Finds the long-run (time-average) distribution from `start`, which is the limit whenever there is
 * one. `start` holds non-negative weights, whose total the result keeps; NULL means the uniform
 * distribution.
 */
MARKOV_API markov_status markov_converge(const markov_chain *chain, const markov_array *start,
                                         const markov_converge_options *options,
                                         const markov_array *distribution,
                                         markov_converge_report *converge_report,
                                         markov_report *report);

/* ---- Observations ---------------------------------------------------------------------------- */

/** A copy of some observations that is checked once and stays on the device between calls. */
typedef struct markov_data markov_data;

/**
 * The input of a call: either plain arrays, which are read in place, or a markov_data.
 *
 * A NaN is missing and is marginalised, also in part of a row. Among supplied likelihoods it is an
 * error.
 */
typedef struct markov_observations {
    uint64_t struct_size;
    /** If not NULL, stands for all the other fields, which must be zero. */
    const markov_data *data;
    /** A row for each step and a column for each feature. A vector is one column. */
    markov_array values;
    /** The rows of each sequence, in order; 0 is allowed. NULL means one sequence. */
    const int64_t *lengths;
    /** The entries of `lengths`. */
    int64_t sequences;
    /** Non-zero if values equal to `missing_code` are missing. */
    int32_t has_missing_code;
    int64_t missing_code;
} markov_observations;

MARKOV_API markov_status markov_data_create(markov_engine *engine,
                                            const markov_observations *observations,
                                            markov_data **data);

MARKOV_API void markov_data_destroy(markov_data *data);

typedef struct markov_data_info {
    uint64_t struct_size;
    int64_t rows;
    int64_t columns;
    int64_t sequences;
} markov_data_info;

MARKOV_API markov_status markov_data_describe(const markov_data *data, markov_data_info *info);

/* ---- Hidden Markov models -------------------------------------------------------------------- */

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
 * - "likelihood" and "log_likelihood": none. The observations have a column for each state.
 */
typedef struct markov_model_spec {
    uint64_t struct_size;
    const char *family;
    /** For "gaussian": "full" (the default), "diag", "spherical" or "tied". */
    const char *covariance;
    const markov_parameter *parameters;
    int64_t parameter_count;
    /** Non-zero divides each distribution by its sum. Otherwise sums must be within rounding of 1.
     */
    int32_t normalise;
    /** Optional: a distinct name for each column. */
    const char *const *column_names;
    int64_t column_name_count;
    /** Optional, for "categorical": a distinct name for each symbol. */
    const char *const *symbol_names;
    int64_t symbol_name_count;
} markov_model_spec;

MARKOV_API markov_status markov_model_create(markov_engine *engine, const markov_model_spec *spec,
                                             markov_model **model);

MARKOV_API void markov_model_destroy(markov_model *model);

/** The model owns the strings and arrays here; they live as long as it does. */
typedef struct markov_model_info {
    uint64_t struct_size;
    const char *family;
    /** Empty unless the family is "gaussian". */
    const char *covariance;
    int64_t states;
    int64_t columns;
    /** 0 unless the family is "categorical". */
    int64_t symbols;
    /** The degrees of freedom of all its parameters. */
    int64_t free_parameters;
    /** "initial", "transitions", then the family's: packed, read-only float64 arrays. */
    const markov_parameter *parameters;
    int64_t parameter_count;
    const char *const *column_names;
    int64_t column_name_count;
    const char *const *symbol_names;
    int64_t symbol_name_count;
} markov_model_info;

MARKOV_API markov_status markov_model_describe(const markov_model *model, markov_model_info *info);

/** Copies the parameter `name` into `values`, whose dimensions of extent 1 may be left out. */
MARKOV_API markov_status markov_model_get(const markov_model *model, const char *name,
                                          const markov_array *values);

/** Makes a new model like `model`, with `count` parameters replaced. */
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

/* ---- Inference ------------------------------------------------------------------------------- */

/**
 * Optional outputs with an entry for each sequence. Either pointer may be NULL.
 *
 * An impossible sequence scores -inf and spoils only its own rows, which hold NaN or -1. Filtering,
 * smoothing and decoding then write every output and return MARKOV_ERROR_IMPOSSIBLE, naming the
 * first such sequence and its step, or MARKOV_OK if `impossible_steps` was given.
 */
typedef struct markov_sequence_results {
    uint64_t struct_size;
    /** The entries of each array, which must equal the number of sequences. */
    int64_t sequences;
    /** The log-likelihood; from markov_viterbi(), the joint log-probability with the path. */
    double *scores;
    /** The step at which the sequence became impossible, or -1 if it did not. */
    int64_t *impossible_steps;
} markov_sequence_results;

/** Gives the log-likelihood summed over sequences. Of the outputs, any may be NULL. */
MARKOV_API markov_status markov_score(const markov_model *model,
                                      const markov_observations *observations,
                                      const markov_call_options *options, double *log_likelihood,
                                      const markov_sequence_results *each, markov_report *report);

/** Gives each step's state probabilities (rows x states) given the observations up to it. */
MARKOV_API markov_status markov_filter(const markov_model *model,
                                       const markov_observations *observations,
                                       const markov_call_options *options,
                                       const markov_array *probabilities, double *log_likelihood,
                                       const markov_sequence_results *each, markov_report *report);

/** Gives each step's state probabilities (rows x states) given its whole sequence. */
MARKOV_API markov_status markov_smooth(const markov_model *model,
                                       const markov_observations *observations,
                                       const markov_call_options *options,
                                       const markov_array *probabilities, double *log_likelihood,
                                       const markov_sequence_results *each, markov_report *report);

/**
 * Gives the most probable state path (a vector with an entry for each row) and its joint
 * log-probability with the observations. Computed ties go to the lowest state. The path's type must
 * be signed, for the -1 of an impossible sequence.
 */
MARKOV_API markov_status markov_viterbi(const markov_model *model,
                                        const markov_observations *observations,
                                        const markov_call_options *options,
                                        const markov_array *path, double *log_probability,
                                        const markov_sequence_results *each, markov_report *report);

typedef struct markov_sample_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    uint64_t seed;
    /** The rows of each sequence. NULL means one sequence that fills the outputs. */
    const int64_t *lengths;
    int64_t sequences;
} markov_sample_options;

/**
 * Draws observations (rows x columns, or a vector for one column) and their states (a vector).
 * One output may be NULL, and `values` must be for the two likelihood families. Counts and symbols
 * may go to an integer array. A seed gives the same draws on every device.
 */
MARKOV_API markov_status markov_sample(const markov_model *model,
                                       const markov_sample_options *options,
                                       const markov_array *values, const markov_array *states);

/* ---- Fitting --------------------------------------------------------------------------------- */

/** How a fit treats the initial distribution, which all sequences share. */
typedef enum markov_initial {
    MARKOV_INITIAL_FREE = 0,
    MARKOV_INITIAL_UNIFORM = 1,
    /** Tied to the stationary distribution of the transitions. */
    MARKOV_INITIAL_STATIONARY = 2
} markov_initial;

typedef struct markov_fit_options {
    uint64_t struct_size;
    markov_progress_callback progress;
    void *user_data;
    /** As in markov_model_spec. The default is that of `start`, else "gaussian". */
    const char *family;
    const char *covariance;
    /** The alphabet's size. The default is `symbol_name_count`, else the largest symbol plus 1. */
    int64_t symbols;
    /** Continue from this model instead of searching. Its states keep their order. */
    const markov_model *start;
    /** The names of the parameters of `start` to hold fixed, separated by commas. */
    const char *fixed;
    /** A markov_initial. */
    int32_t initial;
    uint64_t seed;
    /** The starts that the search tries. The default falls as the data grows. */
    int64_t starts;
    /** The most rounds of any one run. The default is 10,000. */
    int64_t max_rounds;
    /**
     * A run has converged when a round gains less log-likelihood than this. The default is 1e-9 for
     * each row (1e-6 in float32). A negative value runs all `max_rounds`.
     */
    double tolerance;
    /** The least variance, in the data's units. The default is 1e-12 of each column's variance. */
    double variance_floor;
    /** Names for the new model, as in markov_model_spec. The default is those of `start`. */
    const char *const *column_names;
    int64_t column_name_count;
    const char *const *symbol_names;
    int64_t symbol_name_count;
    /**
     * Imagined observations that every M-step adds to the real ones. The fit then maximises, and
     * `tolerance` judges, the log-likelihood plus the log-prior. Each array broadcasts to the shape
     * given here, so a scalar will do, and one that is left out is 0.
     *
     * - "initial", "transitions", "probabilities": pseudo-counts, shaped like the parameter and not
     *   negative. They are a Dirichlet's concentrations less 1.
     * - "means" (N x D): where each mean is drawn to, as if by "means_weight" rows (full and tied
     *   N, otherwise N x D).
     * - "covariances_scatter" (full N x D x D, tied D x D, otherwise N x D): the summed squared
     *   deviations of "covariances_weight" rows (tied 1, otherwise N).
     * - "rates_total": the summed counts of "rates_weight" rows (both N x D).
     * - "rates_shared_total", "rates_shared_weight": likewise, but a state takes only its share of
     *   them, which is its share of the real rows. They have no log-prior.
     */
    const markov_parameter *priors;
    int64_t prior_count;
} markov_fit_options;

typedef struct markov_fit_report {
    uint64_t struct_size;
    /** The log-likelihood of the returned model. */
    double log_likelihood;
    double aic;
    /** Its sample size is the number of rows that are not wholly missing. */
    double bic;
    /** The degrees of freedom that were fitted. */
    int64_t free_parameters;
    /** The rounds of the run that gave the returned model. */
    int64_t rounds;
    /** Non-zero only if that run met the stopping rule. Not converging is no error. */
    int32_t converged;
    int64_t starts;
    /** The starts, the best included, that came within 0.01 of the best log-likelihood. */
    int64_t agreeing_starts;
    /** The starts that were discarded because a state collapsed onto a few points. */
    int64_t collapsed_starts;
    /** The states that no observation belongs to. Only priors move their emission parameters. */
    int64_t unused_states;
    /** The states with a variance at the floor. */
    int64_t floored_states;
    /** The states whose covariance was singular and received a ridge. */
    int64_t ridged_states;
} markov_fit_report;

/**
 * Fits a model by Baum-Welch. By default it tries many starts and carries the best to convergence,
 * then orders the states: by the first column's mean or rate, or by the mean symbol, unless priors
 * tell them apart. `states` may be 0 where `start` or a likelihood family settles it. An impossible
 * sequence is refused.
 */
MARKOV_API markov_status markov_fit(markov_engine *engine, const markov_observations *observations,
                                    int64_t states, const markov_fit_options *options,
                                    markov_model **model, markov_fit_report *fit_report,
                                    markov_report *report);

#ifdef __cplusplus
}
#endif

#endif
