# Generated from include/markov/markov.h by scripts/generate-bindings. Do not edit.
"""The C API in ctypes. Handles are void pointers."""

import ctypes

MARKOV_MAX_RANK = 4

# enum markov_status
# What became of a call.
MARKOV_OK = 0
# An argument, a parameter or an observation is not valid.
MARKOV_ERROR_INVALID_ARGUMENT = 1
# A sequence has probability zero under the model.
MARKOV_ERROR_IMPOSSIBLE = 2
# The request is valid, but this build, processor or model cannot serve it.
MARKOV_ERROR_UNSUPPORTED = 3
# The named device is absent or has failed.
MARKOV_ERROR_DEVICE = 4
MARKOV_ERROR_OUT_OF_MEMORY = 5
# A file could not be read or written, or an executor's transport failed.
MARKOV_ERROR_IO = 6
# A saved file or string is broken, is from a newer release, or is of another model or fit.
MARKOV_ERROR_FORMAT = 7
# A callback cancelled the call. Numeric outputs may be partly written.
MARKOV_ERROR_CANCELLED = 8
# A fault in the library.
MARKOV_ERROR_INTERNAL = 9

# enum markov_type
# Element types, in the machine's byte order.
MARKOV_FLOAT64 = 1
MARKOV_FLOAT32 = 2
MARKOV_INT64 = 3
MARKOV_INT32 = 4
MARKOV_INT16 = 5
MARKOV_INT8 = 6
MARKOV_UINT8 = 7

# enum markov_reply
# What a progress callback returns. Any other value counts as the one that has its sign.
MARKOV_REPLY_CONTINUE = 0
# The call fails with MARKOV_ERROR_CANCELLED.
MARKOV_REPLY_CANCEL = 1
# A fit or a training succeeds with what it has learnt so far. Any other call is cancelled.
MARKOV_REPLY_STOP = -1

# enum markov_precision
# The arithmetic of the recursions. Scores and statistics total in float64 under both.
MARKOV_PRECISION_FLOAT64 = 0
# float32 where its error bounds hold, and float64 where they do not.
MARKOV_PRECISION_FLOAT32 = 1

# enum markov_dangling
# What becomes of a dangling state: one whose row is empty, or all zeros.
# MARKOV_DANGLING_RESTART if there is damping or a restart distribution; otherwise an error.
MARKOV_DANGLING_AUTO = 0
# It moves to the restart distribution.
MARKOV_DANGLING_RESTART = 1
# It moves to any state with equal probability.
MARKOV_DANGLING_UNIFORM = 2
# It stays where it is.
MARKOV_DANGLING_STAY = 3

# enum markov_converge_method
# Elimination where it is affordable, else iteration.
MARKOV_CONVERGE_AUTO = 0
# Subtraction-free elimination: accurate to rounding, and at worst cubic in the states.
MARKOV_CONVERGE_ELIMINATION = 1
# An accelerated iteration, with an estimate of its error.
MARKOV_CONVERGE_ITERATION = 2

# enum markov_state_kind
# The chain leaves it for good in the end.
MARKOV_STATE_TRANSIENT = 0
# It is one of several states in a closed class.
MARKOV_STATE_RECURRENT = 1
# It is a closed class by itself, and so recurrent too.
MARKOV_STATE_ABSORBING = 2

# enum markov_quantity
# -inf outside the support. For counts, and for an inflated zero, the log-probability.
MARKOV_QUANTITY_LOG_DENSITY = 0
MARKOV_QUANTITY_DENSITY = 1
# The probability of the value or less. An angle is first brought within -pi to pi.
MARKOV_QUANTITY_CDF = 2
# 1 minus that, but accurate in the far upper tail.
MARKOV_QUANTITY_SURVIVAL = 3

# enum markov_initial
# How a fit treats the initial distribution, which all sequences share.
MARKOV_INITIAL_FREE = 0
MARKOV_INITIAL_UNIFORM = 1
# Tied to the stationary distribution of the transitions.
MARKOV_INITIAL_STATIONARY = 2

# enum markov_entry_kind
# What can be said of one entry of a parameter.
# It has a standard error.
MARKOV_ENTRY_REGULAR = 0
# It was not fitted. Its error is 0.
MARKOV_ENTRY_FIXED = 1
# It is at the edge of its range, as a probability of 0 is, where standard errors do not apply.
# Its error is NaN, and the others' take it as known.
MARKOV_ENTRY_BOUNDARY = 2
# It moves along a direction in which the log-likelihood does not curve down: the information
# is singular, or the model is at no maximum. Its error is infinite.
MARKOV_ENTRY_UNDETERMINED = 3

# enum markov_residual_kind
# The observations against which a pseudo-residual judges a row.
# All the other rows of its sequence.
MARKOV_RESIDUAL_ORDINARY = 0
# The rows before it.
MARKOV_RESIDUAL_FORECAST = 1


# A view of the caller's memory, in any order and with any strides.
#
# Inputs take every element type. Outputs of real numbers take MARKOV_FLOAT64 or MARKOV_FLOAT32,
# and outputs of states take any integer type that can hold them. An output must not overlap an
# input, except where a call says so.
class markov_array(ctypes.Structure):
    _fields_ = [
        # The first element. May be NULL when there are no elements.
        ("data", ctypes.c_void_p),
        # A markov_type.
        ("type", ctypes.c_int32),
        # The number of dimensions, from 0 to MARKOV_MAX_RANK.
        ("rank", ctypes.c_int32),
        ("shape", ctypes.c_int64 * 4),
        # Bytes between neighbours along each dimension. All zero means packed, in C order.
        ("strides", ctypes.c_int64 * 4),
    ]


# An array with the name of the parameter that it holds.
class markov_parameter(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("values", markov_array),
    ]


# How far a call has come. The library owns it, and it is valid during the callback.
class markov_progress(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # An estimate from 0 to 1 that never falls.
        ("fraction", ctypes.c_double),
        # In a fit, the finished rounds of the run being carried to convergence; otherwise 0.
        ("round", ctypes.c_int64),
        # In a fit, the best log-likelihood so far; otherwise, and before there is one, NaN.
        ("log_likelihood", ctypes.c_double),
    ]


# Runs on the calling thread: once before the work, then about 20 times a second, and in a fit also
# before and after every round of the last run. It returns a markov_reply.
markov_progress_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,  # user_data
    ctypes.POINTER(markov_progress),  # progress
)


# Options of the calls that have no others.
class markov_call_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
    ]


# What ran. After a fit, the counts are those of its last pass over the data.
class markov_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # "cpu", "opencl" or "reference".
        ("backend", ctypes.c_char * 16),
        # The name of the processor or device.
        ("device", ctypes.c_char * 128),
        # On the CPU "baseline", "avx2" or "avx512"; otherwise empty.
        ("instruction_set", ctypes.c_char * 16),
        # "narrow", "medium" or "wide"; empty when no tuned kernel ran.
        ("shape", ctypes.c_char * 16),
        # The markov_precision that ran: float64 when float32 could not keep its bounds.
        ("precision", ctypes.c_int32),
        # The time chunks that the sequences were cut into; an uncut sequence is one.
        ("chunks", ctypes.c_int64),
        # The times that a chunk ran again because its guessed boundary did not stand.
        ("reruns", ctypes.c_int64),
        # The chunks that ran in log space because scaled probabilities could not be trusted.
        ("wide_range_lanes", ctypes.c_int64),
        # The steps by which chunks began early; 0 when they ran one after another.
        ("warm_up", ctypes.c_int64),
        # The sequences of probability zero.
        ("impossible_sequences", ctypes.c_int64),
        # Non-zero if "auto" chose a device that failed, so that the CPU did the work.
        ("device_failed", ctypes.c_int32),
    ]


# Replaces `values` by their totals over the ranks, with the same bits on every rank.
markov_sum_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,  # user_data
    ctypes.POINTER(ctypes.c_double),  # values
    ctypes.c_int64,  # count
)


# Copies the root's bytes over those of the other ranks.
markov_broadcast_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,  # user_data
    ctypes.c_int32,  # root
    ctypes.c_void_p,  # data
    ctypes.c_int64,  # bytes
)


# Fills `all` with the `bytes` of each rank's `own`, in the order of the ranks.
markov_gather_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,  # user_data
    ctypes.c_void_p,  # own
    ctypes.c_int64,  # bytes
    ctypes.c_void_p,  # all
)


# Sends some bytes to each rank and receives some from each. Both lie in the order of the ranks.
markov_exchange_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,  # user_data
    ctypes.c_void_p,  # sent
    ctypes.POINTER(ctypes.c_int64),  # sent_bytes
    ctypes.c_void_p,  # received
    ctypes.POINTER(ctypes.c_int64),  # received_bytes
)


markov_release_callback = ctypes.CFUNCTYPE(
    None,
    ctypes.c_void_p,  # user_data
)


# How the ranks reach each other.
class markov_transport(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("user_data", ctypes.c_void_p),
        ("rank", ctypes.c_int32),
        ("ranks", ctypes.c_int32),
        # The same two among the ranks on this machine. A `node_ranks` of 0 means 1.
        ("node_rank", ctypes.c_int32),
        ("node_ranks", ctypes.c_int32),
        ("sum", markov_sum_callback),
        ("broadcast", markov_broadcast_callback),
        ("gather", markov_gather_callback),
        ("exchange", markov_exchange_callback),
        # Optional. It runs when the executor is destroyed.
        ("release", markov_release_callback),
    ]


class markov_executor_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("rank", ctypes.c_int32),
        ("ranks", ctypes.c_int32),
        ("node_rank", ctypes.c_int32),
        ("node_ranks", ctypes.c_int32),
        # This rank's calls of the transport so far, and the bytes that it gave them.
        ("exchanges", ctypes.c_int64),
        ("bytes_sent", ctypes.c_int64),
    ]


# These packed arrays live as long as the items do.
class markov_items_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # A matrix if the items were rows of one, and otherwise a vector.
        ("values", markov_array),
        # The elements of each item, as MARKOV_INT64.
        ("lengths", markov_array),
    ]


# One place where work can run.
class markov_device_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # What selects it in markov_engine_options: "cpu" or "opencl:N".
        ("id", ctypes.c_char * 16),
        ("name", ctypes.c_char * 128),
        # "cpu", "gpu" or "accelerator".
        ("kind", ctypes.c_char * 16),
        ("compute_units", ctypes.c_int64),
        ("memory_bytes", ctypes.c_int64),
        # Non-zero if it has float64 arithmetic, without which an engine refuses it.
        ("has_float64", ctypes.c_int32),
    ]


class markov_engine_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # "auto", "cpu", "opencl" (the strongest device), "opencl:N" or "reference". The default is
        # $MARKOV_DEVICE, else "auto". A named device never falls back to another.
        ("device", ctypes.c_char_p),
        # A markov_precision.
        ("precision", ctypes.c_int32),
        # The default is $MARKOV_THREADS, else every core that the process may use.
        ("threads", ctypes.c_int32),
        # Optional, and read only during the call: shares this machine among its ranks. "auto" and
        # "opencl" then take its GPUs in turn, and the default threads are this rank's share of the
        # cores.
        ("executor", ctypes.c_void_p),
    ]


# Some of the particles at one step. The library owns the packed arrays during the callback.
class markov_particle_batch(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The row of the observations.
        ("step", ctypes.c_int64),
        # The first particle's number among those of all ranks.
        ("first", ctypes.c_int64),
        ("count", ctypes.c_int64),
        # Count x dimensions: `initialise` fills it, `propagate` changes it, and `weigh` reads it.
        ("particles", ctypes.POINTER(ctypes.c_double)),
        # For those two, count x the model's `normals` standard normal draws, and count x its
        # `uniforms` draws between 0 and 1. They depend on the seed, the step and the particle's number
        # alone.
        ("normals", ctypes.POINTER(ctypes.c_double)),
        ("uniforms", ctypes.POINTER(ctypes.c_double)),
        # The step's row, with NaN where a value is missing.
        ("observation", ctypes.POINTER(ctypes.c_double)),
        ("columns", ctypes.c_int64),
        # `weigh` fills in each particle's log-density of the observation, which may be -infinity.
        ("log_densities", ctypes.POINTER(ctypes.c_double)),
    ]


# Runs on the calling thread. A non-zero result cancels the call.
markov_particle_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,  # user_data
    ctypes.POINTER(markov_particle_batch),  # batch
)


class markov_particle_model(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # A built-in model of states x and observations y, which runs on the engine's device; or NULL.
        #
        # "linear_gaussian", with D dimensions and C columns, has x[0] ~ N(m, P), x[t] ~ N(A x[t-1], Q)
        # and y[t] ~ N(H x[t], R). Its parameters are "initial_mean" (D), "initial_covariance" (D x D),
        # "transition" (D x D), "transition_covariance" (D x D), "observation" (C x D) and
        # "observation_covariance" (C x C). Only the last must be positive definite.
        #
        # "stochastic_volatility" has a log-variance x[t] ~ N(mean + persistence (x[t-1] - mean),
        # deviation^2), which starts in its stationary distribution, and y[t] ~ N(0, exp(x[t])). Its
        # parameters are the scalars "mean", "persistence" and "deviation".
        ("kind", ctypes.c_char_p),
        ("parameters", ctypes.POINTER(markov_parameter)),
        ("parameter_count", ctypes.c_int64),
        # The rest describe a model of the caller's: first, the numbers in a particle.
        ("dimensions", ctypes.c_int64),
        # The draws of each sort that a particle takes in a step.
        ("normals", ctypes.c_int64),
        ("uniforms", ctypes.c_int64),
        # Draws the particles of step 0.
        ("initialise", markov_particle_callback),
        # Moves the particles on to each later step.
        ("propagate", markov_particle_callback),
        # It is skipped for a row that is wholly missing.
        ("weigh", markov_particle_callback),
        ("user_data", ctypes.c_void_p),
    ]


class markov_particle_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        # The particles of all ranks together. The default is 10,000.
        ("particles", ctypes.c_int64),
        ("seed", ctypes.c_uint64),
        # A step begins by resampling if the effective sample size is at most this share of the
        # particles. The default is 0.5; 1 always resamples, and a negative value never does.
        ("resample_below", ctypes.c_double),
        # Optional: makes the call collective. All ranks give the same model, observations and options,
        # and get the same results; the particles are shared out as by markov_executor_redistribute().
        ("executor", ctypes.c_void_p),
    ]


# Where the results go, for T steps. Each is optional.
class markov_particle_outputs(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The filtered moments: T x dimensions, and T x dimensions x dimensions.
        ("means", ctypes.POINTER(markov_array)),
        ("covariances", ctypes.POINTER(markov_array)),
        # T: the effective sample size once each step is weighed.
        ("effective_sizes", ctypes.POINTER(markov_array)),
        # This rank's particles at the last step, and their log-weights, normalised over all ranks.
        ("particles", ctypes.POINTER(markov_array)),
        ("log_weights", ctypes.POINTER(markov_array)),
    ]


class markov_particle_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The logarithm of an unbiased estimate of the likelihood.
        ("log_likelihood", ctypes.c_double),
        ("resamplings", ctypes.c_int64),
        # The least effective sample size. If it is small, the results are not to be trusted.
        ("least_effective_size", ctypes.c_double),
    ]


class markov_chain_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # Non-zero divides each row by its sum. Otherwise sums must be within rounding of 1.
        ("normalise", ctypes.c_int32),
        # Non-zero lets the chain read a dense matrix in place; it must then outlive the chain,
        # unchanged.
        ("borrow", ctypes.c_int32),
        # The probability, above 0 and up to 1, that a step follows the matrix; otherwise it moves to
        # the restart distribution. The default is 1, and PageRank's is 0.85.
        ("damping", ctypes.c_double),
        # Non-negative weights, one for each state, which are normalised. NULL means equal ones.
        ("restart", ctypes.POINTER(markov_array)),
        # A markov_dangling.
        ("dangling", ctypes.c_int32),
        # Optional: a distinct name for each state, which messages then use.
        ("state_names", ctypes.POINTER(ctypes.c_char_p)),
        ("state_name_count", ctypes.c_int64),
    ]


# The chain owns the strings here; they live as long as it does.
class markov_chain_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("states", ctypes.c_int64),
        # Non-zero if it is stored as compressed sparse rows.
        ("sparse", ctypes.c_int32),
        # The places that it stores: states x states if it is dense.
        ("entries", ctypes.c_int64),
        ("damping", ctypes.c_double),
        ("dangling_states", ctypes.c_int64),
        # The rows that missed 1 by more than rounding, and that `normalise` mended.
        ("normalised_rows", ctypes.c_int64),
        # The most by which one of those missed 1.
        ("largest_miss", ctypes.c_double),
        # Non-zero if markov_chain_estimate() made it.
        ("estimated", ctypes.c_int32),
        ("state_names", ctypes.POINTER(ctypes.c_char_p)),
        ("state_name_count", ctypes.c_int64),
    ]


class markov_converge_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        # Bounds the estimated L1 error per unit of weight. 0 is 1e-10 plus elimination's rounding.
        ("tolerance", ctypes.c_double),
        # The most matrix products that an iteration may take. The default is 10,000.
        ("max_steps", ctypes.c_int64),
        # A markov_converge_method.
        ("method", ctypes.c_int32),
    ]


class markov_converge_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # Non-zero if the result is within the tolerance. Not converging is no error.
        ("converged", ctypes.c_int32),
        # The markov_converge_method that ran.
        ("method", ctypes.c_int32),
        # Non-zero if the start reaches a periodic closed class, so that a limit need not exist.
        ("periodic", ctypes.c_int32),
        # The matrix products of an iteration; 0 for elimination.
        ("steps", ctypes.c_int64),
        # The L1 distance between the result and its next step.
        ("residual", ctypes.c_double),
        # The estimated L1 error; infinite when there is no estimate.
        ("error_estimate", ctypes.c_double),
    ]


# The input of a call: either plain arrays, which are read in place, or a markov_data.
#
# A NaN is missing and is marginalised, also in part of a row. Among supplied likelihoods it is an
# error.
class markov_observations(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # If not NULL, stands for all the other fields, which must be zero.
        ("data", ctypes.c_void_p),
        # A row for each step and a column for each feature. A vector is one column.
        ("values", markov_array),
        # The rows of each sequence, in order; 0 is allowed. NULL means one sequence.
        ("lengths", ctypes.POINTER(ctypes.c_int64)),
        # The entries of `lengths`.
        ("sequences", ctypes.c_int64),
        # Non-zero if values equal to `missing_code` are missing.
        ("has_missing_code", ctypes.c_int32),
        # For float32 values, it is rounded to float32 first.
        ("missing_code", ctypes.c_double),
        # For a model whose transitions vary in time, and refused by any other: rows x covariates, or a
        # vector for one. A row governs the transition into it, so the first row of each sequence is
        # not read. No other may be missing, and `missing_code` does not apply.
        ("covariates", ctypes.POINTER(markov_array)),
        # Optional: a vector with each row's state, or -1 or NaN where it is unknown. Every result is
        # then for the paths that agree, and a score is the joint log-probability with that.
        ("labels", ctypes.POINTER(markov_array)),
        # Optional, likewise: rows x states, with 1 where a row may be in a state and 0 elsewhere.
        ("allowed", ctypes.POINTER(markov_array)),
    ]


class markov_data_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("rows", ctypes.c_int64),
        ("columns", ctypes.c_int64),
        ("sequences", ctypes.c_int64),
        # The columns of its covariates.
        ("covariates", ctypes.c_int64),
    ]


class markov_structure_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The communicating classes. A chain with one is irreducible.
        ("classes", ctypes.c_int64),
        # Those that the chain cannot leave. With one, the stationary distribution is unique.
        ("closed_classes", ctypes.c_int64),
        ("transient_states", ctypes.c_int64),
        ("absorbing_states", ctypes.c_int64),
        # Non-zero if a closed class has a period above 1.
        ("periodic", ctypes.c_int32),
    ]


class markov_balance_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # Non-zero if `imbalance` is within the tolerance.
        ("reversible", ctypes.c_int32),
        # The largest difference between the stationary flows in the two directions between two
        # recurrent states, as a share of the larger flow: 1 if a transition has no way back.
        ("imbalance", ctypes.c_double),
        # The pair of states that has it, with the larger flow from `source`; or -1 if it is 0.
        ("source", ctypes.c_int64),
        ("target", ctypes.c_int64),
    ]


class markov_spectrum_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        # The bound on each eigenpair's residual in an iteration. The default is 1e-10.
        ("tolerance", ctypes.c_double),
        # The most matrix products that an iteration may take. The default is 10,000.
        ("max_steps", ctypes.c_int64),
    ]


class markov_spectrum_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # Non-zero if every eigenvalue was found. Not converging is no error.
        ("converged", ctypes.c_int32),
        # The matrix products of an iteration; 0 for a direct method.
        ("steps", ctypes.c_int64),
        # 1 less the second largest modulus: exactly 0 if periodic, or with several closed classes.
        ("gap", ctypes.c_double),
        # 1 / gap.
        ("relaxation_time", ctypes.c_double),
    ]


class markov_estimate_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        # Added to every count. A sparse chain adds it only to the transitions that were seen.
        ("pseudo_count", ctypes.c_double),
        # Optional, for a dense chain: states x states, also added to the counts.
        ("pseudo_counts", ctypes.POINTER(markov_array)),
        # The level of the confidence intervals, between 0 and 1. The default is 0.95.
        ("confidence", ctypes.c_double),
        # The rows from the start of a counted transition to its end. The default is 1.
        ("lag", ctypes.c_int64),
        # Non-zero makes a sparse chain, whose memory does not grow with the square of the states.
        ("sparse", ctypes.c_int32),
        # Optional: a distinct name for each state.
        ("state_names", ctypes.POINTER(ctypes.c_char_p)),
        ("state_name_count", ctypes.c_int64),
    ]


class markov_estimate_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The transitions that were counted.
        ("transitions", ctypes.c_int64),
        # Their log-probability under the chain.
        ("log_likelihood", ctypes.c_double),
        # The states from which no transition was seen. Without pseudo-counts they are absorbing.
        ("never_left", ctypes.c_int64),
    ]


class markov_simulate_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        ("seed", ctypes.c_uint64),
        # Non-negative weights from which each path draws its first state. NULL means equal ones.
        ("start", ctypes.POINTER(markov_array)),
        # In place of `start`: a vector with each path's first state.
        ("first_states", ctypes.POINTER(markov_array)),
    ]


# A scalar family and its parameters:
#
# - "gaussian": "means" and "variances".
# - "student_t": "locations", "scales" and "degrees_of_freedom".
# - "log_normal": "log_means" and "log_variances", which are those of the logarithm.
# - "exponential": "rates".
# - "gamma": "shapes" and "scales".
# - "zero_inflated_gamma": those, and "zero_probabilities".
# - "von_mises": "means" and "concentrations". Angles are in radians.
# - "bernoulli": "probabilities".
# - "poisson": "rates".
# - "negative_binomial": "means" and "dispersions". The variance is mean + mean^2 / dispersion.
# - "uniform": "lows" and "highs". Models do not have it.
#
# The parameters and the values broadcast to the shape of the output: last dimensions are aligned,
# and those that are absent or of extent 1 repeat. The calls run in float64 on the engine's
# threads, and the output may overlap the inputs.
class markov_distribution(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("family", ctypes.c_char_p),
        ("parameters", ctypes.POINTER(markov_parameter)),
        ("parameter_count", ctypes.c_int64),
    ]


# A model with N states has the parameters "transitions" (N x N), "initial" (N; uniform if left
# out), and those of its family, for D columns or M symbols:
#
# - "gaussian": "means" (N x D) and "covariances" (full N x D x D, diag N x D, spherical N, tied
#   D x D). With one column, the dimensions of extent D may be left out.
# - "poisson": "rates" (N x D, or N), independent across columns.
# - "categorical": "probabilities" (N x M), for one column of symbols from 0 to M - 1.
# - "gaussian_mixture": "weights" (N x M) of M components, "means" (N x M x D) and "covariances"
#   (full N x M x D x D, diag N x M x D, spherical N x M, tied N x D x D).
# - "multinomial": "probabilities" (N x D), for a row of counts given their total.
# - "regression": "intercepts" (N), "coefficients" (N x R), "lag_coefficients" (N x P) and
#   "variances" (N, or tied 1), for a response and then R columns of regressors. Either kind of
#   coefficient may be left out. The first P rows of a sequence are conditioned on.
# - Another family of markov_distribution: its parameters (each N x D, or N), independent across
#   columns.
# - A list such as "gamma,categorical", with one of those or "categorical" for each column: each
#   column's parameters with its number, as "shapes_0" (N) and "probabilities_1" (N x M). If just
#   one column is categorical, the model's symbols are its symbols.
# - "network": those of the markov_network that `layers` describes, with an output for each state;
#   the "state_priors" (N, all positive) under which it was trained; and "window" (2; zeros if left
#   out), the earlier and the later rows that it reads with each row. A state's log-density is its
#   log-posterior less its log-prior, so a score is a scaled likelihood.
# - "likelihood" and "log_likelihood": none. The observations have a column for each state.
#
# With up to 128 states, the transitions may vary in time with the covariates x of the
# observations:
#
# - If "transitions" is K x N x N, then x is one column, and chooses a matrix from 0 to K - 1.
# - With "transition_slopes" (C x N x N, with zero diagonals) they are a multinomial logit. Each
#   transitions[i][j] is multiplied by exp(sum over c of slopes[c][i][j] * (x[c] - centres[c])),
#   and each row divided by its sum. The centres are "covariate_centres" (C; zeros if left out).
#
# Sparse transitions are compressed sparse rows. "transitions" is then a vector of E probabilities,
# row after row, with two more parameters that hold whole numbers of any type:
#
# - "transition_starts" (N + 1): each row's first entry, and then E. No row may be empty.
# - "transition_targets" (E): each entry's column. Within a row they must ascend without repeats.
class markov_model_spec(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("family", ctypes.c_char_p),
        # For "gaussian": "full" (the default), "diag", "spherical" or "tied". Likewise for a mixture;
        # a regression is "full" or "tied".
        ("covariance", ctypes.c_char_p),
        ("parameters", ctypes.POINTER(markov_parameter)),
        ("parameter_count", ctypes.c_int64),
        # Non-zero divides each distribution by its sum. Otherwise sums must be within rounding of 1.
        ("normalise", ctypes.c_int32),
        # Optional: a distinct name for each column.
        ("column_names", ctypes.POINTER(ctypes.c_char_p)),
        ("column_name_count", ctypes.c_int64),
        # Optional, with one categorical column: a distinct name for each symbol.
        ("symbol_names", ctypes.POINTER(ctypes.c_char_p)),
        ("symbol_name_count", ctypes.c_int64),
        # Optional, if the transitions vary: a distinct name for each covariate.
        ("covariate_names", ctypes.POINTER(ctypes.c_char_p)),
        ("covariate_name_count", ctypes.c_int64),
        # For "network", as in markov_network_spec.
        ("layers", ctypes.c_char_p),
    ]


# The model owns the strings and arrays here; they live as long as it does.
class markov_model_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("family", ctypes.c_char_p),
        # Empty unless the family has a choice of them.
        ("covariance", ctypes.c_char_p),
        ("states", ctypes.c_int64),
        ("columns", ctypes.c_int64),
        # 0 unless just one column is categorical.
        ("symbols", ctypes.c_int64),
        # The degrees of freedom of all its parameters.
        ("free_parameters", ctypes.c_int64),
        # "initial", "transitions", the family's, then those of a logit or of sparse transitions:
        # packed, read-only float64.
        ("parameters", ctypes.POINTER(markov_parameter)),
        ("parameter_count", ctypes.c_int64),
        ("column_names", ctypes.POINTER(ctypes.c_char_p)),
        ("column_name_count", ctypes.c_int64),
        ("symbol_names", ctypes.POINTER(ctypes.c_char_p)),
        ("symbol_name_count", ctypes.c_int64),
        # The columns of covariates that it needs; 0 unless its transitions vary in time.
        ("covariates", ctypes.c_int64),
        # The matrices that the covariate chooses from; otherwise 0.
        ("transition_matrices", ctypes.c_int64),
        ("covariate_names", ctypes.POINTER(ctypes.c_char_p)),
        ("covariate_name_count", ctypes.c_int64),
        # 0 unless the family is "gaussian_mixture".
        ("components", ctypes.c_int64),
        # 0 unless the family is "regression".
        ("lags", ctypes.c_int64),
        # Empty unless the family is "network".
        ("layers", ctypes.c_char_p),
    ]


# Optional outputs with an entry for each sequence. Either pointer may be NULL.
#
# An impossible sequence scores -inf and spoils only its own rows, which hold NaN or -1. Filtering,
# smoothing and decoding then write every output and return MARKOV_ERROR_IMPOSSIBLE, naming the
# first such sequence and its step, or MARKOV_OK if `impossible_steps` was given.
class markov_sequence_results(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The entries of each array, which must equal the number of sequences.
        ("sequences", ctypes.c_int64),
        # The log-likelihood; from markov_viterbi(), the joint log-probability with the path.
        ("scores", ctypes.POINTER(ctypes.c_double)),
        # The step at which the sequence became impossible, or -1 if it did not.
        ("impossible_steps", ctypes.POINTER(ctypes.c_int64)),
    ]


class markov_sample_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        ("seed", ctypes.c_uint64),
        # The rows of each sequence. NULL means one sequence that fills the outputs.
        ("lengths", ctypes.POINTER(ctypes.c_int64)),
        ("sequences", ctypes.c_int64),
        # As in markov_observations, for a model whose transitions vary in time.
        ("covariates", ctypes.POINTER(markov_array)),
        # For "multinomial": the trials of each row, or one number for all.
        ("trials", ctypes.POINTER(markov_array)),
        # For "regression": rows x R, which are copied into the values after the response. For its
        # lags, the responses before a sequence begins count as 0.
        ("regressors", ctypes.POINTER(markov_array)),
    ]


class markov_fit_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        # As in markov_model_spec. The default is that of `start`, else "gaussian".
        ("family", ctypes.c_char_p),
        ("covariance", ctypes.c_char_p),
        # The alphabet's size. The default is `symbol_name_count`, else the largest symbol plus 1.
        ("symbols", ctypes.c_int64),
        # Continue from this model instead of searching. Its states keep their order.
        ("start", ctypes.c_void_p),
        # The names of the parameters of `start` to hold fixed, separated by commas.
        ("fixed", ctypes.c_char_p),
        # A markov_initial.
        ("initial", ctypes.c_int32),
        ("seed", ctypes.c_uint64),
        # The starts that the search tries. The default falls as the data grows.
        ("starts", ctypes.c_int64),
        # The most rounds of any one run. The default is 10,000.
        ("max_rounds", ctypes.c_int64),
        # A run has converged when a round gains less log-likelihood than this. The default is 1e-9 for
        # each row (1e-6 in float32). A negative value runs all `max_rounds`.
        ("tolerance", ctypes.c_double),
        # The least variance, in the data's units. The default is 1e-12 of each column's variance.
        ("variance_floor", ctypes.c_double),
        # Names for the new model, as in markov_model_spec. The default is those of `start`.
        ("column_names", ctypes.POINTER(ctypes.c_char_p)),
        ("column_name_count", ctypes.c_int64),
        ("symbol_names", ctypes.POINTER(ctypes.c_char_p)),
        ("symbol_name_count", ctypes.c_int64),
        # Imagined observations that every M-step adds to the real ones. The fit then maximises, and
        # `tolerance` judges, the log-likelihood plus the log-prior. Each array broadcasts to the shape
        # given here, so a scalar will do, and one that is left out is 0.
        #
        # - "initial", "transitions", "probabilities", "weights": pseudo-counts, shaped like the
        #   parameter and not negative. They are a Dirichlet's concentrations less 1.
        # - "stickiness" (N): further pseudo-counts for staying in each state.
        # - "means" (N x D): where each mean is drawn to, as if by "means_weight" rows (full and tied
        #   N, otherwise N x D).
        # - "covariances_scatter" (full N x D x D, tied D x D, otherwise N x D): the summed squared
        #   deviations of "covariances_weight" rows (tied 1, otherwise N).
        # - "rates_total": the summed counts of "rates_weight" rows (both N x D).
        # - "rates_shared_total", "rates_shared_weight": likewise, but a state takes only its share of
        #   them, which is its share of the real rows. They have no log-prior.
        #
        # A mixture has a Gaussian's priors for each component, so N becomes N x M; a tied one has its
        # covariance's prior for each state. A regression has those of its variances.
        ("priors", ctypes.POINTER(markov_parameter)),
        ("prior_count", ctypes.c_int64),
        # If not 0, the observations' one covariate chooses among so many matrices of transitions.
        # Otherwise any covariates make the transitions a multinomial logit, centred on their means.
        # The default is that of `start`. Fixing a logit's "transitions" fixes its slopes too.
        ("transition_matrices", ctypes.c_int64),
        ("covariate_names", ctypes.POINTER(ctypes.c_char_p)),
        ("covariate_name_count", ctypes.c_int64),
        # For "gaussian_mixture": the components of each state. The default is 2.
        ("components", ctypes.c_int64),
        # For "regression": the earlier values of the response that are regressors too.
        ("lags", ctypes.c_int64),
        # Optional: makes the call collective. Each rank gives its own sequences, of which it may have
        # none, and the same options. All get the same model and the same markov_fit_report.
        ("executor", ctypes.c_void_p),
        # Optional: the path of a file that is replaced, atomically and by rank 0, as the fit goes on.
        ("checkpoint", ctypes.c_char_p),
        # The rounds between checkpoints. The default is 5.
        ("checkpoint_rounds", ctypes.c_int64),
        # Non-zero continues from `checkpoint` if that file exists, on any number of ranks. It is
        # refused if it comes from other data, or other options than `max_rounds`.
        ("resume", ctypes.c_int32),
    ]


class markov_fit_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The log-likelihood of the returned model.
        ("log_likelihood", ctypes.c_double),
        ("aic", ctypes.c_double),
        # Its sample size is the rows that are not wholly missing; for a regression, that lack
        # nothing.
        ("bic", ctypes.c_double),
        # The degrees of freedom that were fitted.
        ("free_parameters", ctypes.c_int64),
        # The rounds of the run that gave the returned model.
        ("rounds", ctypes.c_int64),
        # Non-zero only if that run met the stopping rule. Not converging is no error.
        ("converged", ctypes.c_int32),
        ("starts", ctypes.c_int64),
        # The starts, the best included, that came within 0.01 of the best log-likelihood.
        ("agreeing_starts", ctypes.c_int64),
        # The starts that were discarded because a state collapsed onto a few points.
        ("collapsed_starts", ctypes.c_int64),
        # The states that no observation belongs to. Only priors move their emission parameters.
        ("unused_states", ctypes.c_int64),
        # The states with a variance at the floor.
        ("floored_states", ctypes.c_int64),
        # The states whose covariance was singular and received a ridge.
        ("ridged_states", ctypes.c_int64),
        # Those of `rounds` that a checkpoint had already taken.
        ("resumed_rounds", ctypes.c_int64),
        # Non-zero if the progress callback stopped it.
        ("stopped", ctypes.c_int32),
    ]


# How the model was fitted.
class markov_standard_error_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        # The names of the parameters that were held fixed, separated by commas.
        ("fixed", ctypes.c_char_p),
        # A markov_initial. The model's initial distribution must obey it.
        ("initial", ctypes.c_int32),
    ]


class markov_standard_error_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("log_likelihood", ctypes.c_double),
        # The entries that are MARKOV_ENTRY_BOUNDARY.
        ("boundary_entries", ctypes.c_int64),
        # The entries that are MARKOV_ENTRY_UNDETERMINED.
        ("undetermined_entries", ctypes.c_int64),
        # How far off the maximum of the likelihood seems to be, in standard errors. The errors hold at
        # that maximum, so doubt them if this passes about 0.1.
        ("distance_to_maximum", ctypes.c_double),
    ]


class markov_stream_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # How many steps markov_stream_smoothed() may look back, up to 1,000,000.
        ("lag", ctypes.c_int64),
    ]


class markov_stream_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("lag", ctypes.c_int64),
        # The observations so far.
        ("steps", ctypes.c_int64),
        # Their log-likelihood.
        ("log_likelihood", ctypes.c_double),
    ]


# What to forecast. Each output has an entry for each sequence and each step from 1 to the horizon,
# and may be NULL. Dimensions of extent 1 may be left out.
class markov_forecast_outputs(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The state probabilities: sequences x horizon x states.
        ("probabilities", ctypes.POINTER(markov_array)),
        # The mean of each column: sequences x horizon x columns.
        ("means", ctypes.POINTER(markov_array)),
        # The least value of each column at which its distribution function reaches each level:
        # sequences x horizon x columns x levels.
        ("quantiles", ctypes.POINTER(markov_array)),
        # For the quantiles: a vector of probabilities, above 0 and below 1.
        ("levels", ctypes.POINTER(markov_array)),
    ]


class markov_network_spec(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The columns of the inputs.
        ("inputs", ctypes.c_int64),
        # The layers in order, as "dense:256,batch_norm,relu,dense:10". A parameter's name ends with
        # its layer's position, as "weights_0". For a row x of I values:
        #
        # - "dense:N" is x "weights" (I x N) + "biases" (N).
        # - "recurrent:N" is tanh(x "weights" + h "recurrent_weights" (N x N) + "biases"), where h is
        #   its own result at the step before.
        # - "batch_norm" has "scale", "shift", "running_mean" and "running_variance" (each I), and
        #   "layer_norm" has the first two. Either may name its epsilon, as "layer_norm:1e-5".
        # - "relu", "tanh", "logistic", and "leaky_relu", which may name a slope from 0 to 1, as
        #   "leaky_relu:0.01".
        ("layers", ctypes.c_char_p),
        # "cross_entropy" (the default), which puts a softmax after the layers, or "squared_error".
        ("loss", ctypes.c_char_p),
        # Draws the weights that `parameters` leaves out.
        ("seed", ctypes.c_uint64),
        ("parameters", ctypes.POINTER(markov_parameter)),
        ("parameter_count", ctypes.c_int64),
    ]


# The network owns the strings and arrays here; they live as long as it does.
class markov_network_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("inputs", ctypes.c_int64),
        ("outputs", ctypes.c_int64),
        ("layers", ctypes.c_char_p),
        ("loss", ctypes.c_char_p),
        # Layer after layer: packed, read-only float64.
        ("parameters", ctypes.POINTER(markov_parameter)),
        ("parameter_count", ctypes.c_int64),
    ]


# A batch that has just been trained on. It is valid during the callback.
class markov_train_batch(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("epoch", ctypes.c_int64),
        # Its number, and how many there will be. Both count through all epochs.
        ("batch", ctypes.c_int64),
        ("batches", ctypes.c_int64),
        # The mean loss of its rows, before the step that it caused.
        ("loss", ctypes.c_double),
        # Since the call began.
        ("seconds", ctypes.c_double),
    ]


# Runs on the calling thread, and returns a markov_reply.
markov_train_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,  # user_data
    ctypes.POINTER(markov_train_batch),  # batch
)


class markov_train_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        # For both callbacks.
        ("user_data", ctypes.c_void_p),
        ("on_batch", markov_train_callback),
        # "adam" (the default), "sgd" or "momentum". Each call starts its memory afresh.
        ("optimiser", ctypes.c_char_p),
        # The default is 0.001 for "adam", and otherwise 0.01.
        ("learning_rate", ctypes.c_double),
        # How much of their mean gradient "momentum" and "adam" keep. The default is 0.9.
        ("momentum", ctypes.c_double),
        # The default is 10.
        ("epochs", ctypes.c_int64),
        # The rows in a batch or, with a recurrent layer, the sequences. The default is 128.
        ("batch_size", ctypes.c_int64),
        # With a recurrent layer, cuts the sequences into pieces of at most so many steps, which count
        # as sequences. The default is to leave them whole.
        ("span", ctypes.c_int64),
        # Shuffles every epoch.
        ("seed", ctypes.c_uint64),
        # Non-zero takes the rows in their own order instead.
        ("keep_order", ctypes.c_int32),
        # How far a batch moves the running statistics towards its own. The default is 0.1.
        ("running_rate", ctypes.c_double),
    ]


class markov_train_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The batches that were trained on.
        ("batches", ctypes.c_int64),
        # The mean loss over the last epoch's batches, or as many of them as ran.
        ("loss", ctypes.c_double),
        ("seconds", ctypes.c_double),
        # Non-zero if a callback stopped it.
        ("stopped", ctypes.c_int32),
    ]


class markov_hybrid_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # Optional: how each round trains the network. Its callbacks serve the whole call, and batches
        # and epochs count on through the rounds.
        ("training", ctypes.POINTER(markov_train_options)),
        # The earlier and the later rows that the network reads with each row.
        ("before", ctypes.c_int64),
        ("after", ctypes.c_int64),
        # If some rows have no label, the rounds that follow the first, and train on all rows with the
        # smoother's posteriors as targets. The default is 3, and a negative value is none. Before such
        # rounds, an epoch of the first may pass over a few labelled rows several times.
        ("rounds", ctypes.c_int64),
        # Optional: N x N and N, which are then held fixed instead of estimated.
        ("transitions", ctypes.POINTER(markov_array)),
        ("initial", ctypes.POINTER(markov_array)),
    ]


# Both compute (x - mean) / sqrt(variance + epsilon) * scale + shift, with a scale and a shift for
# each of C channels. The input has rank 2 or more. No value may be beyond 1e140, or 1e38 in
# float32. Sums are taken in float64, and the rest in float32 only if the engine asks for that and
# the input is float32.
class markov_norm_options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("progress", markov_progress_callback),
        ("user_data", ctypes.c_void_p),
        # Each C. The defaults are ones and zeros.
        ("scale", ctypes.POINTER(markov_array)),
        ("shift", ctypes.POINTER(markov_array)),
        # The default is 1e-5.
        ("epsilon", ctypes.c_double),
        # The rest is for batch normalisation alone. Zero means that the channels are the last
        # dimension; otherwise they are the second, and those after it are the spatial extent.
        ("channels_first", ctypes.c_int32),
        # Non-zero takes each channel's mean and variance from the input, and zero the running ones.
        ("training", ctypes.c_int32),
        # Each C, and optional when training. markov_batch_norm() then moves them, in place, towards
        # the input's mean and unbiased variance.
        ("running_mean", ctypes.POINTER(markov_array)),
        ("running_variance", ctypes.POINTER(markov_array)),
        # How far they then move. The default is 0.1.
        ("running_rate", ctypes.c_double),
        # Optional, when training: markov_batch_norm() writes the C means and variances it used.
        ("batch_mean", ctypes.POINTER(markov_array)),
        ("batch_variance", ctypes.POINTER(markov_array)),
    ]


# Where the derivatives go. Each is optional, and has the shape of what it is taken by.
class markov_norm_gradients(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        ("input", ctypes.POINTER(markov_array)),
        ("scale", ctypes.POINTER(markov_array)),
        ("shift", ctypes.POINTER(markov_array)),
    ]


class markov_norm_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint64),
        # The time of the arithmetic, without the checks and the copies to and from the device.
        ("seconds", ctypes.c_double),
    ]


def declare(library: ctypes.CDLL) -> None:
    """Gives every function of the loaded library its signature."""

    # The message of this thread's latest failed call. Valid until its next failed call.
    library.markov_last_error.restype = ctypes.c_char_p
    library.markov_last_error.argtypes = []

    # The library's version, as "major.minor.patch".
    library.markov_version.restype = ctypes.c_char_p
    library.markov_version.argtypes = []

    # A NULL `transport` makes the executor of a single process.
    library.markov_executor_create.restype = ctypes.c_int
    library.markov_executor_create.argtypes = [
        ctypes.POINTER(markov_transport),  # transport
        ctypes.POINTER(ctypes.c_void_p),  # executor
    ]

    library.markov_executor_destroy.restype = None
    library.markov_executor_destroy.argtypes = [
        ctypes.c_void_p,  # executor
    ]

    library.markov_executor_describe.restype = ctypes.c_int
    library.markov_executor_describe.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.POINTER(markov_executor_info),  # info
    ]

    # Shares the outcome of the caller's own work. It succeeds if `status` is MARKOV_OK on every rank,
    # and otherwise fails on all with the status and `message` of the lowest rank where it is not.
    library.markov_executor_agree.restype = ctypes.c_int
    library.markov_executor_agree.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.c_int32,  # status
        ctypes.c_char_p,  # message
    ]

    library.markov_executor_max.restype = ctypes.c_int
    library.markov_executor_max.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_array),  # result
    ]

    library.markov_executor_sum.restype = ctypes.c_int
    library.markov_executor_sum.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_array),  # result
    ]

    library.markov_executor_log_sum_exp.restype = ctypes.c_int
    library.markov_executor_log_sum_exp.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_array),  # result
    ]

    # Here `result` is this rank's part of the running totals. It may be the memory of `values`.
    library.markov_executor_cumulative_sum.restype = ctypes.c_int
    library.markov_executor_cumulative_sum.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_array),  # result
    ]

    # Copies the root's `values` over those of the other ranks, which have its type and shape.
    library.markov_executor_broadcast.restype = ctypes.c_int
    library.markov_executor_broadcast.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.c_int32,  # root
        ctypes.POINTER(markov_array),  # values
    ]

    # Brings all the items, in the order of the ranks, to `root` alone; or if that is -1, to every
    # rank.
    library.markov_executor_gather.restype = ctypes.c_int
    library.markov_executor_gather.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.c_int32,  # root
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_array),  # lengths
        ctypes.POINTER(ctypes.c_void_p),  # items
    ]

    # Repeats each item as often as `copies` says, and shares the T copies out in order: of R ranks,
    # rank r gets those from floor(r T / R) up to floor((r + 1) T / R). No rank holds more than its own
    # items and its share.
    library.markov_executor_redistribute.restype = ctypes.c_int
    library.markov_executor_redistribute.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_array),  # lengths
        ctypes.POINTER(markov_array),  # copies
        ctypes.POINTER(ctypes.c_void_p),  # items
    ]

    library.markov_items_describe.restype = ctypes.c_int
    library.markov_items_describe.argtypes = [
        ctypes.c_void_p,  # items
        ctypes.POINTER(markov_items_info),  # info
    ]

    library.markov_items_destroy.restype = None
    library.markov_items_destroy.argtypes = [
        ctypes.c_void_p,  # items
    ]

    # Counts the devices: the CPU, then each OpenCL device. With no OpenCL driver the count is 1.
    library.markov_device_count.restype = ctypes.c_int
    library.markov_device_count.argtypes = [
        ctypes.POINTER(ctypes.c_int64),  # count
    ]

    # Describes device `index`. Index 0 is the CPU; OpenCL devices follow, the strongest first.
    library.markov_device_describe.restype = ctypes.c_int
    library.markov_device_describe.argtypes = [
        ctypes.c_int64,  # index
        ctypes.POINTER(markov_device_info),  # info
    ]

    library.markov_engine_create.restype = ctypes.c_int
    library.markov_engine_create.argtypes = [
        ctypes.POINTER(markov_engine_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # engine
    ]

    library.markov_engine_destroy.restype = None
    library.markov_engine_destroy.argtypes = [
        ctypes.c_void_p,  # engine
    ]

    # Forces a choice that the engine would otherwise make, for tests and diagnosis. The value "auto"
    # gives the choice back. Calls that have already begun are not affected.
    #
    # - "instruction_set": "baseline", "avx2" or "avx512"; unsupported if the processor lacks it.
    # - "shape": "narrow", "medium" or "wide". A call with more states than the shape holds (narrow
    #   16, medium 128) is unsupported.
    # - "chunk_length": the most steps in a time chunk.
    # - "band_states": on OpenCL, the states in each band in which a sparse chain's vector is read.
    # - "warm_up": the steps by which a chunk begins early, at least 1.
    # - "device_memory": the bytes of device memory that one call may use for data and scratch.
    library.markov_engine_set.restype = ctypes.c_int
    library.markov_engine_set.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.c_char_p,  # name
        ctypes.c_char_p,  # value
    ]

    # The bytes of OpenCL device memory that the engine and its children hold now.
    library.markov_engine_device_memory.restype = ctypes.c_int
    library.markov_engine_device_memory.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(ctypes.c_int64),  # bytes
    ]

    # Runs a bootstrap filter with systematic resampling, in float64, over one sequence: a vector, or a
    # matrix with a row for each step, in which NaN is missing. A step at which every particle is
    # impossible is refused. One seed gives the same particles on any number of ranks and threads.
    library.markov_particle_filter.restype = ctypes.c_int
    library.markov_particle_filter.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_particle_model),  # model
        ctypes.POINTER(markov_array),  # observations
        ctypes.POINTER(markov_particle_options),  # options
        ctypes.POINTER(markov_particle_outputs),  # outputs
        ctypes.POINTER(markov_particle_report),  # particle_report
        ctypes.POINTER(markov_report),  # report
    ]

    # Makes a chain from a square matrix whose row i holds the probabilities of leaving state i.
    library.markov_chain_create.restype = ctypes.c_int
    library.markov_chain_create.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_array),  # transitions
        ctypes.POINTER(markov_chain_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # chain
    ]

    # Makes a sparse chain from compressed sparse rows. `starts` holds each row's first entry and then
    # the number of entries; `targets` and `values` hold each entry's column and probability. A row's
    # entries may come in any order, and repeated ones add up.
    library.markov_chain_from_rows.restype = ctypes.c_int
    library.markov_chain_from_rows.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_array),  # starts
        ctypes.POINTER(markov_array),  # targets
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_chain_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # chain
    ]

    # Makes a sparse chain that leaves a state along each edge in proportion to the edge's weight.
    # NULL `weights` are all 1, and repeated edges add up. If `states` is 0, it is the number of
    # names, or without names one more than the highest state on an edge.
    library.markov_chain_from_edges.restype = ctypes.c_int
    library.markov_chain_from_edges.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.c_int64,  # states
        ctypes.POINTER(markov_array),  # sources
        ctypes.POINTER(markov_array),  # targets
        ctypes.POINTER(markov_array),  # weights
        ctypes.POINTER(markov_chain_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # chain
    ]

    library.markov_chain_destroy.restype = None
    library.markov_chain_destroy.argtypes = [
        ctypes.c_void_p,  # chain
    ]

    library.markov_chain_describe.restype = ctypes.c_int
    library.markov_chain_describe.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_chain_info),  # info
    ]

    # Finds the state with a name.
    library.markov_chain_find.restype = ctypes.c_int
    library.markov_chain_find.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.c_char_p,  # name
        ctypes.POINTER(ctypes.c_int64),  # state
    ]

    # Copies one of the arrays of a chain with N states and E entries into `values`.
    #
    # - "matrix" (N x N): the probabilities of a step, with damping and dangling states applied.
    # - "transitions" (N x N if dense, else E): what it stores. A sparse chain's entries leave out
    #   damping, and a dangling state has one entry, to itself.
    # - "transition_starts" (N + 1) and "transition_targets" (E): where a sparse chain's entries lie.
    #
    # An estimated chain also has:
    #
    # - "counts", "lower" and "upper", each like "transitions": the transitions seen, and the ends of
    #   each probability's confidence interval.
    # - "departures" (N): the transitions seen from each state. 0 marks a state that was never left.
    #
    # Starts, targets, counts and departures may be copied into integers.
    library.markov_chain_get.restype = ctypes.c_int
    library.markov_chain_get.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.c_char_p,  # name
        ctypes.POINTER(markov_array),  # values
    ]

    # Advances `start` by exactly `steps` transitions. `start` is one vector, or a matrix with a vector
    # in each row, of non-negative weights; each keeps its total. `result` has the same shape and may
    # be the same memory.
    library.markov_step.restype = ctypes.c_int
    library.markov_step.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_array),  # start
        ctypes.c_int64,  # steps
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # result
        ctypes.POINTER(markov_report),  # report
    ]

    # Finds the long-run (time-average) distribution from `start`, which is the limit whenever there is
    # one. `start` holds non-negative weights, whose total the result keeps; NULL means the uniform
    # distribution.
    library.markov_converge.restype = ctypes.c_int
    library.markov_converge.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_array),  # start
        ctypes.POINTER(markov_converge_options),  # options
        ctypes.POINTER(markov_array),  # distribution
        ctypes.POINTER(markov_converge_report),  # converge_report
        ctypes.POINTER(markov_report),  # report
    ]

    library.markov_data_create.restype = ctypes.c_int
    library.markov_data_create.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(ctypes.c_void_p),  # data
    ]

    library.markov_data_destroy.restype = None
    library.markov_data_destroy.argtypes = [
        ctypes.c_void_p,  # data
    ]

    library.markov_data_describe.restype = ctypes.c_int
    library.markov_data_describe.argtypes = [
        ctypes.c_void_p,  # data
        ctypes.POINTER(markov_data_info),  # info
    ]

    # Gives each state's communicating class, its markov_state_kind, and its period, which is 0 if it
    # cannot return to itself. Each output is a vector of N, or NULL. The closed classes are numbered
    # first and then the others, both in the order of their lowest states.
    library.markov_classify.restype = ctypes.c_int
    library.markov_classify.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # classes
        ctypes.POINTER(markov_array),  # kinds
        ctypes.POINTER(markov_array),  # periods
        ctypes.POINTER(markov_structure_report),  # structure
    ]

    # Finds the stationary distribution of each closed class. No two share a state, so one vector of N
    # holds them all: it sums to 1 over each closed class, and is 0 in transient states.
    library.markov_stationary.restype = ctypes.c_int
    library.markov_stationary.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_converge_options),  # options
        ctypes.POINTER(markov_array),  # distributions
        ctypes.POINTER(markov_converge_report),  # converge_report
        ctypes.POINTER(markov_report),  # report
    ]

    # Tests detailed balance in every closed class. A `tolerance` of 0 means 1e-9.
    library.markov_reversibility.restype = ctypes.c_int
    library.markov_reversibility.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.c_double,  # tolerance
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_balance_report),  # balance
    ]

    # From each state, the probability of ending in each closed class (N x closed classes, numbered as
    # by markov_classify()), and the mean steps until it enters one (N). Either output may be NULL.
    library.markov_absorption.restype = ctypes.c_int
    library.markov_absorption.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_converge_options),  # options
        ctypes.POINTER(markov_array),  # probabilities
        ctypes.POINTER(markov_array),  # times
        ctypes.POINTER(markov_converge_report),  # converge_report
        ctypes.POINTER(markov_report),  # report
    ]

    # From each state, the probability of ever being in one of the states that `targets` lists, and
    # the mean steps until then: 0 in a target, and infinite unless the probability is exactly 1.
    # `avoided`, if not NULL, lists states that end the attempt, which makes the probabilities a
    # committor. Each output is a vector of N, or NULL.
    library.markov_hitting.restype = ctypes.c_int
    library.markov_hitting.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_array),  # targets
        ctypes.POINTER(markov_array),  # avoided
        ctypes.POINTER(markov_converge_options),  # options
        ctypes.POINTER(markov_array),  # probabilities
        ctypes.POINTER(markov_array),  # times
        ctypes.POINTER(markov_converge_report),  # converge_report
        ctypes.POINTER(markov_report),  # report
    ]

    # The mean visits to each state from `start`, the start included: infinite in the recurrent states
    # that it can reach. `start` is as for markov_step(), and `visits` has its shape. From the identity
    # matrix, the transient rows and columns are the fundamental matrix.
    library.markov_visits.restype = ctypes.c_int
    library.markov_visits.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_array),  # start
        ctypes.POINTER(markov_converge_options),  # options
        ctypes.POINTER(markov_array),  # visits
        ctypes.POINTER(markov_converge_report),  # converge_report
        ctypes.POINTER(markov_report),  # report
    ]

    # The mean first-passage times (N x N), from the row's state to the column's: 0 on the diagonal,
    # and infinite where arrival is not certain. They come from elimination.
    library.markov_passage_times.restype = ctypes.c_int
    library.markov_passage_times.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # times
    ]

    # The `count` eigenvalues of largest modulus, from 1 to N of them, as a row each of the real and
    # the imaginary part (count x 2). They descend by modulus, then by real part, then by imaginary
    # part. `eigenvalues` may be NULL.
    library.markov_eigenvalues.restype = ctypes.c_int
    library.markov_eigenvalues.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.c_int64,  # count
        ctypes.POINTER(markov_spectrum_options),  # options
        ctypes.POINTER(markov_array),  # eigenvalues
        ctypes.POINTER(markov_spectrum_report),  # spectrum
        ctypes.POINTER(markov_report),  # report
    ]

    # The fewest steps after which, from every state, the total-variation distance to the stationary
    # distribution is at most `threshold`, where 0 means 0.25. It is infinite if they never are. The
    # call holds powers of the matrix, which are dense even if the chain is not.
    library.markov_mixing_time.restype = ctypes.c_int
    library.markov_mixing_time.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.c_double,  # threshold
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(ctypes.c_double),  # steps
        ctypes.POINTER(markov_report),  # report
    ]

    # Estimates a chain from sequences of states, in one column. No transition is counted across
    # sequences, or from or to a missing value. If `states` is 0, it is the number of names, or without
    # names one more than the highest state seen. markov_chain_get() gives the counts and intervals.
    library.markov_chain_estimate.restype = ctypes.c_int
    library.markov_chain_estimate.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_observations),  # observations
        ctypes.c_int64,  # states
        ctypes.POINTER(markov_estimate_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # chain
        ctypes.POINTER(markov_estimate_report),  # estimate_report
    ]

    # Fills `paths` with states: a row for each path, or a vector for one. A path begins with its first
    # state, and depends on the seed and its row but not on the shape, the threads or the device.
    library.markov_simulate.restype = ctypes.c_int
    library.markov_simulate.argtypes = [
        ctypes.c_void_p,  # chain
        ctypes.POINTER(markov_simulate_options),  # options
        ctypes.POINTER(markov_array),  # paths
    ]

    # Finds a markov_quantity at each value. A value affects only its own result, which is NaN only if
    # the value is.
    library.markov_distribution_evaluate.restype = ctypes.c_int
    library.markov_distribution_evaluate.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_distribution),  # distribution
        ctypes.c_int32,  # quantity
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # results
    ]

    # Fills `draws`, which may hold integers if the family gives counts. Each draw depends only on the
    # seed, its parameters and its position in C order.
    library.markov_distribution_sample.restype = ctypes.c_int
    library.markov_distribution_sample.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_distribution),  # distribution
        ctypes.c_uint64,  # seed
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # draws
    ]

    library.markov_model_create.restype = ctypes.c_int
    library.markov_model_create.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_model_spec),  # spec
        ctypes.POINTER(ctypes.c_void_p),  # model
    ]

    library.markov_model_destroy.restype = None
    library.markov_model_destroy.argtypes = [
        ctypes.c_void_p,  # model
    ]

    library.markov_model_describe.restype = ctypes.c_int
    library.markov_model_describe.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_model_info),  # info
    ]

    # Copies the parameter `name` into `values`, whose dimensions of extent 1 may be left out. Only
    # "transition_starts" and "transition_targets" may be copied into integers.
    library.markov_model_get.restype = ctypes.c_int
    library.markov_model_get.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.c_char_p,  # name
        ctypes.POINTER(markov_array),  # values
    ]

    # Makes a new model like `model`, with `count` parameters replaced. In a sparse model, a vector of
    # "transitions" replaces the entries' values, and a matrix makes the new model dense.
    library.markov_model_set.restype = ctypes.c_int
    library.markov_model_set.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_parameter),  # parameters
        ctypes.c_int64,  # count
        ctypes.POINTER(ctypes.c_void_p),  # changed
    ]

    # Writes the model as JSON. The file is replaced whole or not at all.
    library.markov_model_save.restype = ctypes.c_int
    library.markov_model_save.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.c_char_p,  # path
    ]

    library.markov_model_load.restype = ctypes.c_int
    library.markov_model_load.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.c_char_p,  # path
        ctypes.POINTER(ctypes.c_void_p),  # model
    ]

    # Gives the text that markov_model_save() writes. The model owns it.
    library.markov_model_to_json.restype = ctypes.c_int
    library.markov_model_to_json.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(ctypes.c_char_p),  # json
    ]

    library.markov_model_from_json.restype = ctypes.c_int
    library.markov_model_from_json.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.c_char_p,  # json
        ctypes.POINTER(ctypes.c_void_p),  # model
    ]

    # Gives the log-likelihood summed over sequences. Of the outputs, any may be NULL.
    library.markov_score.restype = ctypes.c_int
    library.markov_score.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # A collective markov_score(). Each rank gives the same model and its own sequences, of which it
    # may have none. The total is that of all ranks, and the other outputs are this rank's.
    library.markov_executor_score.restype = ctypes.c_int
    library.markov_executor_score.argtypes = [
        ctypes.c_void_p,  # executor
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # Gives each step's state probabilities (rows x states) given the observations up to it.
    library.markov_filter.restype = ctypes.c_int
    library.markov_filter.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # probabilities
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # Gives each step's state probabilities (rows x states) given its whole sequence.
    library.markov_smooth.restype = ctypes.c_int
    library.markov_smooth.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # probabilities
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # Gives the most probable state path (a vector with an entry for each row) and its joint
    # log-probability with the observations. Computed ties go to the lowest state. The path's type must
    # be signed, for the -1 of an impossible sequence.
    library.markov_viterbi.restype = ctypes.c_int
    library.markov_viterbi.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # path
        ctypes.POINTER(ctypes.c_double),  # log_probability
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # Draws observations (rows x columns, or a vector for one column) and their states (a vector).
    # One output may be NULL, and `values` must be for "network" and the two likelihood families.
    # Counts and symbols may go to an integer array. A seed gives the same draws on every device.
    library.markov_sample.restype = ctypes.c_int
    library.markov_sample.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_sample_options),  # options
        ctypes.POINTER(markov_array),  # values
        ctypes.POINTER(markov_array),  # states
    ]

    # Fits a model by Baum-Welch. By default it tries many starts and carries the best to convergence,
    # then orders the states: by the first column's mean or rate, or by the mean symbol, unless priors
    # or known states tell them apart. `states` may be 0 where `start`, a likelihood family or known
    # states settle it. An impossible sequence is refused.
    library.markov_fit.restype = ctypes.c_int
    library.markov_fit.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_observations),  # observations
        ctypes.c_int64,  # states
        ctypes.POINTER(markov_fit_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # model
        ctypes.POINTER(markov_fit_report),  # fit_report
        ctypes.POINTER(markov_report),  # report
    ]

    # Gives the `count` most probable paths of each sequence, the best first. Row p of `paths` (count x
    # rows, of a signed type) holds path p of every sequence, and row p of `log_probabilities` (count x
    # sequences) their joint log-probabilities with the observations. Where a sequence has fewer
    # possible paths, the rest are -1 and -inf.
    #
    # Row 0, `log_probability` and `each` are those of markov_viterbi() in float64. Later paths with
    # equal log-probabilities are in order of their last state, then of the one before, and so on.
    library.markov_best_paths.restype = ctypes.c_int
    library.markov_best_paths.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.c_int64,  # count
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # paths
        ctypes.POINTER(markov_array),  # log_probabilities
        ctypes.POINTER(ctypes.c_double),  # log_probability
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # Draws `count` independent paths, given the observations, into the rows of `paths` (count x rows,
    # of a signed type). A larger count only adds rows. It runs in float64, and treats an impossible
    # sequence as markov_viterbi() does.
    library.markov_sample_paths.restype = ctypes.c_int
    library.markov_sample_paths.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.c_int64,  # count
        ctypes.c_uint64,  # seed
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # paths
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # Gives the expected number of times that each transition was taken, summed over the sequences.
    # `counts` has the shape of the parameter "transitions". An impossible sequence leaves no sum, so
    # it is always refused, before anything is written.
    library.markov_transition_counts.restype = ctypes.c_int
    library.markov_transition_counts.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # counts
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # Gives the derivative of the log-likelihood by each row's log-density in each state (rows x
    # states), which equals the smoothed probability. It is 0 where a state is impossible, and
    # throughout an impossible sequence, which scores -inf and is no error.
    library.markov_emission_gradient.restype = ctypes.c_int
    library.markov_emission_gradient.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # gradient
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # Gives the standard errors of a model that was fitted to the observations, from the observed
    # information. `errors` is a vector with an element for each entry of each parameter, in the order
    # of markov_model_describe(). `kinds`, which may be NULL, is a vector of integers that takes
    # the markov_entry_kind of each. P free parameters take about P^2 scoring passes, in float64, and
    # more than 200 are refused.
    library.markov_standard_errors.restype = ctypes.c_int
    library.markov_standard_errors.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_standard_error_options),  # options
        ctypes.POINTER(markov_array),  # errors
        ctypes.POINTER(markov_array),  # kinds
        ctypes.POINTER(markov_standard_error_report),  # error_report
        ctypes.POINTER(markov_report),  # report
    ]

    # Runs markov_fit() for each number of states from `least` to `most`, and returns the model with
    # the lowest BIC; of equals, the smallest. A fit in which every start collapsed is chosen only if
    # all are so. `candidates` is NULL, or an array of most - least + 1 reports, each with its
    # `struct_size` set. `report` is that of the chosen fit. There can be no `options.start` and no
    # checkpoint. It works down from `most`; if it is stopped, it chooses among the fits that it has,
    # and the other candidates have `stopped` set, no starts and a log-likelihood of NaN.
    library.markov_choose_states.restype = ctypes.c_int
    library.markov_choose_states.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_observations),  # observations
        ctypes.c_int64,  # least
        ctypes.c_int64,  # most
        ctypes.POINTER(markov_fit_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # model
        ctypes.POINTER(markov_fit_report),  # candidates
        ctypes.POINTER(markov_report),  # report
    ]

    library.markov_stream_create.restype = ctypes.c_int
    library.markov_stream_create.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_stream_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # stream
    ]

    library.markov_stream_destroy.restype = None
    library.markov_stream_destroy.argtypes = [
        ctypes.c_void_p,  # stream
    ]

    # Adds one observation, in which NaN is missing. One that the model gives probability zero is
    # refused with MARKOV_ERROR_IMPOSSIBLE.
    library.markov_stream_push.restype = ctypes.c_int
    library.markov_stream_push.argtypes = [
        ctypes.c_void_p,  # stream
        ctypes.POINTER(ctypes.c_double),  # values
        ctypes.c_int64,  # columns
    ]

    # Adds all the rows of one sequence or, if it fails or is cancelled, none.
    library.markov_stream_push_block.restype = ctypes.c_int
    library.markov_stream_push_block.argtypes = [
        ctypes.c_void_p,  # stream
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_call_options),  # options
    ]

    library.markov_stream_describe.restype = ctypes.c_int
    library.markov_stream_describe.argtypes = [
        ctypes.c_void_p,  # stream
        ctypes.POINTER(markov_stream_info),  # info
    ]

    # Gives the latest step's state probabilities. There must have been a step.
    library.markov_stream_filtered.restype = ctypes.c_int
    library.markov_stream_filtered.argtypes = [
        ctypes.c_void_p,  # stream
        ctypes.POINTER(markov_array),  # probabilities
    ]

    # Gives the state probabilities of the step that is `lag` before the latest, given all so far.
    # `lag` must be at most the stream's, and less than its steps. The time is in proportion to it.
    library.markov_stream_smoothed.restype = ctypes.c_int
    library.markov_stream_smoothed.argtypes = [
        ctypes.c_void_p,  # stream
        ctypes.c_int64,  # lag
        ctypes.POINTER(markov_array),  # probabilities
    ]

    # Writes the stream's state as JSON. The file is replaced whole or not at all.
    library.markov_stream_save.restype = ctypes.c_int
    library.markov_stream_save.argtypes = [
        ctypes.c_void_p,  # stream
        ctypes.c_char_p,  # path
    ]

    # Resumes a saved stream, bit for bit. Any model but the one that it ran on is refused.
    library.markov_stream_load.restype = ctypes.c_int
    library.markov_stream_load.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.c_char_p,  # path
        ctypes.POINTER(ctypes.c_void_p),  # stream
    ]

    # Gives the text that markov_stream_save() writes. Valid until this thread next calls this.
    library.markov_stream_to_json.restype = ctypes.c_int
    library.markov_stream_to_json.argtypes = [
        ctypes.c_void_p,  # stream
        ctypes.POINTER(ctypes.c_char_p),  # json
    ]

    library.markov_stream_from_json.restype = ctypes.c_int
    library.markov_stream_from_json.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.c_char_p,  # json
        ctypes.POINTER(ctypes.c_void_p),  # stream
    ]

    # Forecasts from the end of each sequence; step 1 of an empty one has the initial distribution.
    # Means or quantiles that the model cannot give exactly are refused with MARKOV_ERROR_UNSUPPORTED.
    # The other results are those of markov_filter().
    library.markov_forecast.restype = ctypes.c_int
    library.markov_forecast.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.c_int64,  # horizon
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_forecast_outputs),  # outputs
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    # The same from the end of a stream, which counts as one sequence.
    library.markov_stream_forecast.restype = ctypes.c_int
    library.markov_stream_forecast.argtypes = [
        ctypes.c_void_p,  # stream
        ctypes.c_int64,  # horizon
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_forecast_outputs),  # outputs
    ]

    # Gives each value's pseudo-residual (rows x columns): the standard normal quantile of its
    # conditional distribution function or, for a discrete value, of the middle of that function's
    # jump. A missing value gives NaN. `kind` is a markov_residual_kind. The other results are those of
    # markov_filter().
    library.markov_residuals.restype = ctypes.c_int
    library.markov_residuals.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(markov_observations),  # observations
        ctypes.c_int32,  # kind
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # residuals
        ctypes.POINTER(ctypes.c_double),  # log_likelihood
        ctypes.POINTER(markov_sequence_results),  # each
        ctypes.POINTER(markov_report),  # report
    ]

    library.markov_network_create.restype = ctypes.c_int
    library.markov_network_create.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_network_spec),  # spec
        ctypes.POINTER(ctypes.c_void_p),  # network
    ]

    library.markov_network_destroy.restype = None
    library.markov_network_destroy.argtypes = [
        ctypes.c_void_p,  # network
    ]

    library.markov_network_describe.restype = ctypes.c_int
    library.markov_network_describe.argtypes = [
        ctypes.c_void_p,  # network
        ctypes.POINTER(markov_network_info),  # info
    ]

    # Fills `outputs`, rows x outputs: probabilities under "cross_entropy", and otherwise the last
    # layer's values. Here and in the next two calls, "batch_norm" uses its running statistics.
    library.markov_network_predict.restype = ctypes.c_int
    library.markov_network_predict.argtypes = [
        ctypes.c_void_p,  # network
        ctypes.POINTER(markov_observations),  # inputs
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # outputs
        ctypes.POINTER(markov_report),  # report
    ]

    # The mean loss of the rows that have a target.
    #
    # Under "cross_entropy", `targets` is a vector of classes with -1 or NaN for none, or rows x
    # outputs of probabilities. Under "squared_error" it is rows x outputs, and a row's loss is the
    # mean of its squared differences. A row of NaN is no target.
    library.markov_network_loss.restype = ctypes.c_int
    library.markov_network_loss.argtypes = [
        ctypes.c_void_p,  # network
        ctypes.POINTER(markov_observations),  # inputs
        ctypes.POINTER(markov_array),  # targets
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(ctypes.c_double),  # loss
        ctypes.POINTER(markov_report),  # report
    ]

    # Fills `gradient`, rows x inputs, with the derivatives of the sum of the rows' losses.
    library.markov_network_input_gradient.restype = ctypes.c_int
    library.markov_network_input_gradient.argtypes = [
        ctypes.c_void_p,  # network
        ctypes.POINTER(markov_observations),  # inputs
        ctypes.POINTER(markov_array),  # targets
        ctypes.POINTER(markov_call_options),  # options
        ctypes.POINTER(markov_array),  # gradient
        ctypes.POINTER(markov_report),  # report
    ]

    # Makes a new network by minibatch descent from `network`, with `targets` as in
    # markov_network_loss(). A loss or a weight that ceases to be finite is refused.
    library.markov_network_train.restype = ctypes.c_int
    library.markov_network_train.argtypes = [
        ctypes.c_void_p,  # network
        ctypes.POINTER(markov_observations),  # inputs
        ctypes.POINTER(markov_array),  # targets
        ctypes.POINTER(markov_train_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # trained
        ctypes.POINTER(markov_train_report),  # train_report
        ctypes.POINTER(markov_report),  # report
    ]

    # Writes a model file of the kind "network". The file is replaced whole or not at all.
    library.markov_network_save.restype = ctypes.c_int
    library.markov_network_save.argtypes = [
        ctypes.c_void_p,  # network
        ctypes.c_char_p,  # path
    ]

    library.markov_network_load.restype = ctypes.c_int
    library.markov_network_load.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.c_char_p,  # path
        ctypes.POINTER(ctypes.c_void_p),  # network
    ]

    # Gives the text that markov_network_save() writes. The network owns it.
    library.markov_network_to_json.restype = ctypes.c_int
    library.markov_network_to_json.argtypes = [
        ctypes.c_void_p,  # network
        ctypes.POINTER(ctypes.c_char_p),  # json
    ]

    library.markov_network_from_json.restype = ctypes.c_int
    library.markov_network_from_json.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.c_char_p,  # json
        ctypes.POINTER(ctypes.c_void_p),  # network
    ]

    # Makes a model of the family "network" from observations with `labels`, in which every state must
    # occur. Training starts from `network`, which has the loss "cross_entropy", no recurrent layer, an
    # output for each state, and an input for each column of each row of the window.
    library.markov_fit_hybrid.restype = ctypes.c_int
    library.markov_fit_hybrid.argtypes = [
        ctypes.c_void_p,  # network
        ctypes.POINTER(markov_observations),  # observations
        ctypes.POINTER(markov_hybrid_options),  # options
        ctypes.POINTER(ctypes.c_void_p),  # model
        ctypes.POINTER(markov_train_report),  # train_report
        ctypes.POINTER(markov_report),  # report
    ]

    # Gives the network in a model of the family "network".
    library.markov_model_network.restype = ctypes.c_int
    library.markov_model_network.argtypes = [
        ctypes.c_void_p,  # model
        ctypes.POINTER(ctypes.c_void_p),  # network
    ]

    # Normalises each channel over all other dimensions. `output` may be `input`.
    library.markov_batch_norm.restype = ctypes.c_int
    library.markov_batch_norm.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_array),  # input
        ctypes.POINTER(markov_norm_options),  # options
        ctypes.POINTER(markov_array),  # output
        ctypes.POINTER(markov_norm_report),  # norm_report
        ctypes.POINTER(markov_report),  # report
    ]

    # Carries the derivatives by the output back, for the same input and options.
    library.markov_batch_norm_backward.restype = ctypes.c_int
    library.markov_batch_norm_backward.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_array),  # input
        ctypes.POINTER(markov_array),  # output_gradient
        ctypes.POINTER(markov_norm_options),  # options
        ctypes.POINTER(markov_norm_gradients),  # gradients
        ctypes.POINTER(markov_norm_report),  # norm_report
        ctypes.POINTER(markov_report),  # report
    ]

    # Normalises over the last dimension, which holds the channels. `output` may be `input`.
    library.markov_layer_norm.restype = ctypes.c_int
    library.markov_layer_norm.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_array),  # input
        ctypes.POINTER(markov_norm_options),  # options
        ctypes.POINTER(markov_array),  # output
        ctypes.POINTER(markov_norm_report),  # norm_report
        ctypes.POINTER(markov_report),  # report
    ]

    library.markov_layer_norm_backward.restype = ctypes.c_int
    library.markov_layer_norm_backward.argtypes = [
        ctypes.c_void_p,  # engine
        ctypes.POINTER(markov_array),  # input
        ctypes.POINTER(markov_array),  # output_gradient
        ctypes.POINTER(markov_norm_options),  # options
        ctypes.POINTER(markov_norm_gradients),  # gradients
        ctypes.POINTER(markov_norm_report),  # norm_report
        ctypes.POINTER(markov_report),  # report
    ]
