# Generated from include/markov/markov.h by scripts/generate-bindings. Do not edit.
# frozen_string_literal: true

require 'ffi'
require_relative 'library'

module Markov
  # The C API in ruby-ffi.
  module Native
    extend FFI::Library
    ffi_lib Library.path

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
    class MarkovArray < FFI::Struct
      layout(
        # The first element. May be NULL when there are no elements.
        :data, :pointer,
        # A markov_type.
        :type, :int32,
        # The number of dimensions, from 0 to MARKOV_MAX_RANK.
        :rank, :int32,
        :shape, [:int64, 4],
        # Bytes between neighbours along each dimension. All zero means packed, in C order.
        :strides, [:int64, 4],
      )
    end

    # An array with the name of the parameter that it holds.
    class MarkovParameter < FFI::Struct
      layout(
        :name, :pointer,
        :values, MarkovArray.by_value,
      )
    end

    # How far a call has come. The library owns it, and it is valid during the callback.
    class MarkovProgress < FFI::Struct
      layout(
        :struct_size, :uint64,
        # An estimate from 0 to 1 that never falls.
        :fraction, :double,
        # In a fit, the finished rounds of the run being carried to convergence; otherwise 0.
        :round, :int64,
        # In a fit, the best log-likelihood so far; otherwise, and before there is one, NaN.
        :log_likelihood, :double,
      )
    end

    # Runs on the calling thread: once before the work, then about 20 times a second, and in a fit also
    # before and after every round of the last run. It returns a markov_reply.
    callback :markov_progress_callback, [
      :pointer, # user_data
      :pointer, # progress
    ], :int32

    # Options of the calls that have no others.
    class MarkovCallOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
      )
    end

    # What ran. After a fit, the counts are those of its last pass over the data.
    class MarkovReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # "cpu", "opencl" or "reference".
        :backend, [:char, 16],
        # The name of the processor or device.
        :device, [:char, 128],
        # On the CPU "baseline", "avx2" or "avx512"; otherwise empty.
        :instruction_set, [:char, 16],
        # "narrow", "medium" or "wide"; empty when no tuned kernel ran.
        :shape, [:char, 16],
        # The markov_precision that ran: float64 when float32 could not keep its bounds.
        :precision, :int32,
        # The time chunks that the sequences were cut into; an uncut sequence is one.
        :chunks, :int64,
        # The times that a chunk ran again because its guessed boundary did not stand.
        :reruns, :int64,
        # The chunks that ran in log space because scaled probabilities could not be trusted.
        :wide_range_lanes, :int64,
        # The steps by which chunks began early; 0 when they ran one after another.
        :warm_up, :int64,
        # The sequences of probability zero.
        :impossible_sequences, :int64,
        # Non-zero if "auto" chose a device that failed, so that the CPU did the work.
        :device_failed, :int32,
      )
    end

    # Replaces `values` by their totals over the ranks, with the same bits on every rank.
    callback :markov_sum_callback, [
      :pointer, # user_data
      :pointer, # values
      :int64, # count
    ], :int32

    # Copies the root's bytes over those of the other ranks.
    callback :markov_broadcast_callback, [
      :pointer, # user_data
      :int32, # root
      :pointer, # data
      :int64, # bytes
    ], :int32

    # Fills `all` with the `bytes` of each rank's `own`, in the order of the ranks.
    callback :markov_gather_callback, [
      :pointer, # user_data
      :pointer, # own
      :int64, # bytes
      :pointer, # all
    ], :int32

    # Sends some bytes to each rank and receives some from each. Both lie in the order of the ranks.
    callback :markov_exchange_callback, [
      :pointer, # user_data
      :pointer, # sent
      :pointer, # sent_bytes
      :pointer, # received
      :pointer, # received_bytes
    ], :int32

    callback :markov_release_callback, [
      :pointer, # user_data
    ], :void

    # How the ranks reach each other.
    class MarkovTransport < FFI::Struct
      layout(
        :struct_size, :uint64,
        :user_data, :pointer,
        :rank, :int32,
        :ranks, :int32,
        # The same two among the ranks on this machine. A `node_ranks` of 0 means 1.
        :node_rank, :int32,
        :node_ranks, :int32,
        :sum, Native.find_type(:markov_sum_callback),
        :broadcast, Native.find_type(:markov_broadcast_callback),
        :gather, Native.find_type(:markov_gather_callback),
        :exchange, Native.find_type(:markov_exchange_callback),
        # Optional. It runs when the executor is destroyed.
        :release, Native.find_type(:markov_release_callback),
      )
    end

    class MarkovExecutorInfo < FFI::Struct
      layout(
        :struct_size, :uint64,
        :rank, :int32,
        :ranks, :int32,
        :node_rank, :int32,
        :node_ranks, :int32,
        # This rank's calls of the transport so far, and the bytes that it gave them.
        :exchanges, :int64,
        :bytes_sent, :int64,
      )
    end

    # These packed arrays live as long as the items do.
    class MarkovItemsInfo < FFI::Struct
      layout(
        :struct_size, :uint64,
        # A matrix if the items were rows of one, and otherwise a vector.
        :values, MarkovArray.by_value,
        # The elements of each item, as MARKOV_INT64.
        :lengths, MarkovArray.by_value,
      )
    end

    # One place where work can run.
    class MarkovDeviceInfo < FFI::Struct
      layout(
        :struct_size, :uint64,
        # What selects it in markov_engine_options: "cpu" or "opencl:N".
        :id, [:char, 16],
        :name, [:char, 128],
        # "cpu", "gpu" or "accelerator".
        :kind, [:char, 16],
        :compute_units, :int64,
        :memory_bytes, :int64,
        # Non-zero if it has float64 arithmetic, without which an engine refuses it.
        :has_float64, :int32,
      )
    end

    class MarkovEngineOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        # "auto", "cpu", "opencl" (the strongest device), "opencl:N" or "reference". The default is
        # $MARKOV_DEVICE, else "auto". A named device never falls back to another.
        :device, :pointer,
        # A markov_precision.
        :precision, :int32,
        # The default is $MARKOV_THREADS, else every core that the process may use.
        :threads, :int32,
        # Optional, and read only during the call: shares this machine among its ranks. "auto" and
        # "opencl" then take its GPUs in turn, and the default threads are this rank's share of the
        # cores.
        :executor, :pointer,
      )
    end

    # Some of the particles at one step. The library owns the packed arrays during the callback.
    class MarkovParticleBatch < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The row of the observations.
        :step, :int64,
        # The first particle's number among those of all ranks.
        :first, :int64,
        :count, :int64,
        # Count x dimensions: `initialise` fills it, `propagate` changes it, and `weigh` reads it.
        :particles, :pointer,
        # For those two, count x the model's `normals` standard normal draws, and count x its
        # `uniforms` draws between 0 and 1. They depend on the seed, the step and the particle's number
        # alone.
        :normals, :pointer,
        :uniforms, :pointer,
        # The step's row, with NaN where a value is missing.
        :observation, :pointer,
        :columns, :int64,
        # `weigh` fills in each particle's log-density of the observation, which may be -infinity.
        :log_densities, :pointer,
      )
    end

    # Runs on the calling thread. A non-zero result cancels the call.
    callback :markov_particle_callback, [
      :pointer, # user_data
      :pointer, # batch
    ], :int32

    class MarkovParticleModel < FFI::Struct
      layout(
        :struct_size, :uint64,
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
        :kind, :pointer,
        :parameters, :pointer,
        :parameter_count, :int64,
        # The rest describe a model of the caller's: first, the numbers in a particle.
        :dimensions, :int64,
        # The draws of each sort that a particle takes in a step.
        :normals, :int64,
        :uniforms, :int64,
        # Draws the particles of step 0.
        :initialise, Native.find_type(:markov_particle_callback),
        # Moves the particles on to each later step.
        :propagate, Native.find_type(:markov_particle_callback),
        # It is skipped for a row that is wholly missing.
        :weigh, Native.find_type(:markov_particle_callback),
        :user_data, :pointer,
      )
    end

    class MarkovParticleOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        # The particles of all ranks together. The default is 10,000.
        :particles, :int64,
        :seed, :uint64,
        # A step begins by resampling if the effective sample size is at most this share of the
        # particles. The default is 0.5; 1 always resamples, and a negative value never does.
        :resample_below, :double,
        # Optional: makes the call collective. All ranks give the same model, observations and options,
        # and get the same results; the particles are shared out as by markov_executor_redistribute().
        :executor, :pointer,
      )
    end

    # Where the results go, for T steps. Each is optional.
    class MarkovParticleOutputs < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The filtered moments: T x dimensions, and T x dimensions x dimensions.
        :means, :pointer,
        :covariances, :pointer,
        # T: the effective sample size once each step is weighed.
        :effective_sizes, :pointer,
        # This rank's particles at the last step, and their log-weights, normalised over all ranks.
        :particles, :pointer,
        :log_weights, :pointer,
      )
    end

    class MarkovParticleReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The logarithm of an unbiased estimate of the likelihood.
        :log_likelihood, :double,
        :resamplings, :int64,
        # The least effective sample size. If it is small, the results are not to be trusted.
        :least_effective_size, :double,
      )
    end

    class MarkovChainOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        # Non-zero divides each row by its sum. Otherwise sums must be within rounding of 1.
        :normalise, :int32,
        # Non-zero lets the chain read a dense matrix in place; it must then outlive the chain,
        # unchanged.
        :borrow, :int32,
        # The probability, above 0 and up to 1, that a step follows the matrix; otherwise it moves to
        # the restart distribution. The default is 1, and PageRank's is 0.85.
        :damping, :double,
        # Non-negative weights, one for each state, which are normalised. NULL means equal ones.
        :restart, :pointer,
        # A markov_dangling.
        :dangling, :int32,
        # Optional: a distinct name for each state, which messages then use.
        :state_names, :pointer,
        :state_name_count, :int64,
      )
    end

    # The chain owns the strings here; they live as long as it does.
    class MarkovChainInfo < FFI::Struct
      layout(
        :struct_size, :uint64,
        :states, :int64,
        # Non-zero if it is stored as compressed sparse rows.
        :sparse, :int32,
        # The places that it stores: states x states if it is dense.
        :entries, :int64,
        :damping, :double,
        :dangling_states, :int64,
        # The rows that missed 1 by more than rounding, and that `normalise` mended.
        :normalised_rows, :int64,
        # The most by which one of those missed 1.
        :largest_miss, :double,
        # Non-zero if markov_chain_estimate() made it.
        :estimated, :int32,
        :state_names, :pointer,
        :state_name_count, :int64,
      )
    end

    class MarkovConvergeOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        # Bounds the estimated L1 error per unit of weight. 0 is 1e-10 plus elimination's rounding.
        :tolerance, :double,
        # The most matrix products that an iteration may take. The default is 10,000.
        :max_steps, :int64,
        # A markov_converge_method.
        :method, :int32,
      )
    end

    class MarkovConvergeReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # Non-zero if the result is within the tolerance. Not converging is no error.
        :converged, :int32,
        # The markov_converge_method that ran.
        :method, :int32,
        # Non-zero if the start reaches a periodic closed class, so that a limit need not exist.
        :periodic, :int32,
        # The matrix products of an iteration; 0 for elimination.
        :steps, :int64,
        # The L1 distance between the result and its next step.
        :residual, :double,
        # The estimated L1 error; infinite when there is no estimate.
        :error_estimate, :double,
      )
    end

    # The input of a call: either plain arrays, which are read in place, or a markov_data.
    #
    # A NaN is missing and is marginalised, also in part of a row. Among supplied likelihoods it is an
    # error.
    class MarkovObservations < FFI::Struct
      layout(
        :struct_size, :uint64,
        # If not NULL, stands for all the other fields, which must be zero.
        :data, :pointer,
        # A row for each step and a column for each feature. A vector is one column.
        :values, MarkovArray.by_value,
        # The rows of each sequence, in order; 0 is allowed. NULL means one sequence.
        :lengths, :pointer,
        # The entries of `lengths`.
        :sequences, :int64,
        # Non-zero if values equal to `missing_code` are missing.
        :has_missing_code, :int32,
        # For float32 values, it is rounded to float32 first.
        :missing_code, :double,
        # For a model whose transitions vary in time, and refused by any other: rows x covariates, or a
        # vector for one. A row governs the transition into it, so the first row of each sequence is
        # not read. No other may be missing, and `missing_code` does not apply.
        :covariates, :pointer,
        # Optional: a vector with each row's state, or -1 or NaN where it is unknown. Every result is
        # then for the paths that agree, and a score is the joint log-probability with that.
        :labels, :pointer,
        # Optional, likewise: rows x states, with 1 where a row may be in a state and 0 elsewhere.
        :allowed, :pointer,
      )
    end

    class MarkovDataInfo < FFI::Struct
      layout(
        :struct_size, :uint64,
        :rows, :int64,
        :columns, :int64,
        :sequences, :int64,
        # The columns of its covariates.
        :covariates, :int64,
      )
    end

    class MarkovStructureReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The communicating classes. A chain with one is irreducible.
        :classes, :int64,
        # Those that the chain cannot leave. With one, the stationary distribution is unique.
        :closed_classes, :int64,
        :transient_states, :int64,
        :absorbing_states, :int64,
        # Non-zero if a closed class has a period above 1.
        :periodic, :int32,
      )
    end

    class MarkovBalanceReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # Non-zero if `imbalance` is within the tolerance.
        :reversible, :int32,
        # The largest difference between the stationary flows in the two directions between two
        # recurrent states, as a share of the larger flow: 1 if a transition has no way back.
        :imbalance, :double,
        # The pair of states that has it, with the larger flow from `source`; or -1 if it is 0.
        :source, :int64,
        :target, :int64,
      )
    end

    class MarkovSpectrumOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        # The bound on each eigenpair's residual in an iteration. The default is 1e-10.
        :tolerance, :double,
        # The most matrix products that an iteration may take. The default is 10,000.
        :max_steps, :int64,
      )
    end

    class MarkovSpectrumReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # Non-zero if every eigenvalue was found. Not converging is no error.
        :converged, :int32,
        # The matrix products of an iteration; 0 for a direct method.
        :steps, :int64,
        # 1 less the second largest modulus: exactly 0 if periodic, or with several closed classes.
        :gap, :double,
        # 1 / gap.
        :relaxation_time, :double,
      )
    end

    class MarkovEstimateOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        # Added to every count. A sparse chain adds it only to the transitions that were seen.
        :pseudo_count, :double,
        # Optional, for a dense chain: states x states, also added to the counts.
        :pseudo_counts, :pointer,
        # The level of the confidence intervals, between 0 and 1. The default is 0.95.
        :confidence, :double,
        # The rows from the start of a counted transition to its end. The default is 1.
        :lag, :int64,
        # Non-zero makes a sparse chain, whose memory does not grow with the square of the states.
        :sparse, :int32,
        # Optional: a distinct name for each state.
        :state_names, :pointer,
        :state_name_count, :int64,
      )
    end

    class MarkovEstimateReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The transitions that were counted.
        :transitions, :int64,
        # Their log-probability under the chain.
        :log_likelihood, :double,
        # The states from which no transition was seen. Without pseudo-counts they are absorbing.
        :never_left, :int64,
      )
    end

    class MarkovSimulateOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        :seed, :uint64,
        # Non-negative weights from which each path draws its first state. NULL means equal ones.
        :start, :pointer,
        # In place of `start`: a vector with each path's first state.
        :first_states, :pointer,
      )
    end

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
    class MarkovDistribution < FFI::Struct
      layout(
        :struct_size, :uint64,
        :family, :pointer,
        :parameters, :pointer,
        :parameter_count, :int64,
      )
    end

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
    class MarkovModelSpec < FFI::Struct
      layout(
        :struct_size, :uint64,
        :family, :pointer,
        # For "gaussian": "full" (the default), "diag", "spherical" or "tied". Likewise for a mixture;
        # a regression is "full" or "tied".
        :covariance, :pointer,
        :parameters, :pointer,
        :parameter_count, :int64,
        # Non-zero divides each distribution by its sum. Otherwise sums must be within rounding of 1.
        :normalise, :int32,
        # Optional: a distinct name for each column.
        :column_names, :pointer,
        :column_name_count, :int64,
        # Optional, with one categorical column: a distinct name for each symbol.
        :symbol_names, :pointer,
        :symbol_name_count, :int64,
        # Optional, if the transitions vary: a distinct name for each covariate.
        :covariate_names, :pointer,
        :covariate_name_count, :int64,
        # For "network", as in markov_network_spec.
        :layers, :pointer,
      )
    end

    # The model owns the strings and arrays here; they live as long as it does.
    class MarkovModelInfo < FFI::Struct
      layout(
        :struct_size, :uint64,
        :family, :pointer,
        # Empty unless the family has a choice of them.
        :covariance, :pointer,
        :states, :int64,
        :columns, :int64,
        # 0 unless just one column is categorical.
        :symbols, :int64,
        # The degrees of freedom of all its parameters.
        :free_parameters, :int64,
        # "initial", "transitions", the family's, then those of a logit or of sparse transitions:
        # packed, read-only float64.
        :parameters, :pointer,
        :parameter_count, :int64,
        :column_names, :pointer,
        :column_name_count, :int64,
        :symbol_names, :pointer,
        :symbol_name_count, :int64,
        # The columns of covariates that it needs; 0 unless its transitions vary in time.
        :covariates, :int64,
        # The matrices that the covariate chooses from; otherwise 0.
        :transition_matrices, :int64,
        :covariate_names, :pointer,
        :covariate_name_count, :int64,
        # 0 unless the family is "gaussian_mixture".
        :components, :int64,
        # 0 unless the family is "regression".
        :lags, :int64,
        # Empty unless the family is "network".
        :layers, :pointer,
      )
    end

    # Optional outputs with an entry for each sequence. Either pointer may be NULL.
    #
    # An impossible sequence scores -inf and spoils only its own rows, which hold NaN or -1. Filtering,
    # smoothing and decoding then write every output and return MARKOV_ERROR_IMPOSSIBLE, naming the
    # first such sequence and its step, or MARKOV_OK if `impossible_steps` was given.
    class MarkovSequenceResults < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The entries of each array, which must equal the number of sequences.
        :sequences, :int64,
        # The log-likelihood; from markov_viterbi(), the joint log-probability with the path.
        :scores, :pointer,
        # The step at which the sequence became impossible, or -1 if it did not.
        :impossible_steps, :pointer,
      )
    end

    class MarkovSampleOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        :seed, :uint64,
        # The rows of each sequence. NULL means one sequence that fills the outputs.
        :lengths, :pointer,
        :sequences, :int64,
        # As in markov_observations, for a model whose transitions vary in time.
        :covariates, :pointer,
        # For "multinomial": the trials of each row, or one number for all.
        :trials, :pointer,
        # For "regression": rows x R, which are copied into the values after the response. For its
        # lags, the responses before a sequence begins count as 0.
        :regressors, :pointer,
      )
    end

    class MarkovFitOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        # As in markov_model_spec. The default is that of `start`, else "gaussian".
        :family, :pointer,
        :covariance, :pointer,
        # The alphabet's size. The default is `symbol_name_count`, else the largest symbol plus 1.
        :symbols, :int64,
        # Continue from this model instead of searching. Its states keep their order.
        :start, :pointer,
        # The names of the parameters of `start` to hold fixed, separated by commas.
        :fixed, :pointer,
        # A markov_initial.
        :initial, :int32,
        :seed, :uint64,
        # The starts that the search tries. The default falls as the data grows.
        :starts, :int64,
        # The most rounds of any one run. The default is 10,000.
        :max_rounds, :int64,
        # A run has converged when a round gains less log-likelihood than this. The default is 1e-9 for
        # each row (1e-6 in float32). A negative value runs all `max_rounds`.
        :tolerance, :double,
        # The least variance, in the data's units. The default is 1e-12 of each column's variance.
        :variance_floor, :double,
        # Names for the new model, as in markov_model_spec. The default is those of `start`.
        :column_names, :pointer,
        :column_name_count, :int64,
        :symbol_names, :pointer,
        :symbol_name_count, :int64,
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
        :priors, :pointer,
        :prior_count, :int64,
        # If not 0, the observations' one covariate chooses among so many matrices of transitions.
        # Otherwise any covariates make the transitions a multinomial logit, centred on their means.
        # The default is that of `start`. Fixing a logit's "transitions" fixes its slopes too.
        :transition_matrices, :int64,
        :covariate_names, :pointer,
        :covariate_name_count, :int64,
        # For "gaussian_mixture": the components of each state. The default is 2.
        :components, :int64,
        # For "regression": the earlier values of the response that are regressors too.
        :lags, :int64,
        # Optional: makes the call collective. Each rank gives its own sequences, of which it may have
        # none, and the same options. All get the same model and the same markov_fit_report.
        :executor, :pointer,
        # Optional: the path of a file that is replaced, atomically and by rank 0, as the fit goes on.
        :checkpoint, :pointer,
        # The rounds between checkpoints. The default is 5.
        :checkpoint_rounds, :int64,
        # Non-zero continues from `checkpoint` if that file exists, on any number of ranks. It is
        # refused if it comes from other data, or other options than `max_rounds`.
        :resume, :int32,
      )
    end

    class MarkovFitReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The log-likelihood of the returned model.
        :log_likelihood, :double,
        :aic, :double,
        # Its sample size is the rows that are not wholly missing; for a regression, that lack
        # nothing.
        :bic, :double,
        # The degrees of freedom that were fitted.
        :free_parameters, :int64,
        # The rounds of the run that gave the returned model.
        :rounds, :int64,
        # Non-zero only if that run met the stopping rule. Not converging is no error.
        :converged, :int32,
        :starts, :int64,
        # The starts, the best included, that came within 0.01 of the best log-likelihood.
        :agreeing_starts, :int64,
        # The starts that were discarded because a state collapsed onto a few points.
        :collapsed_starts, :int64,
        # The states that no observation belongs to. Only priors move their emission parameters.
        :unused_states, :int64,
        # The states with a variance at the floor.
        :floored_states, :int64,
        # The states whose covariance was singular and received a ridge.
        :ridged_states, :int64,
        # Those of `rounds` that a checkpoint had already taken.
        :resumed_rounds, :int64,
        # Non-zero if the progress callback stopped it.
        :stopped, :int32,
      )
    end

    # How the model was fitted.
    class MarkovStandardErrorOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        # The names of the parameters that were held fixed, separated by commas.
        :fixed, :pointer,
        # A markov_initial. The model's initial distribution must obey it.
        :initial, :int32,
      )
    end

    class MarkovStandardErrorReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        :log_likelihood, :double,
        # The entries that are MARKOV_ENTRY_BOUNDARY.
        :boundary_entries, :int64,
        # The entries that are MARKOV_ENTRY_UNDETERMINED.
        :undetermined_entries, :int64,
        # How far off the maximum of the likelihood seems to be, in standard errors. The errors hold at
        # that maximum, so doubt them if this passes about 0.1.
        :distance_to_maximum, :double,
      )
    end

    class MarkovStreamOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        # How many steps markov_stream_smoothed() may look back, up to 1,000,000.
        :lag, :int64,
      )
    end

    class MarkovStreamInfo < FFI::Struct
      layout(
        :struct_size, :uint64,
        :lag, :int64,
        # The observations so far.
        :steps, :int64,
        # Their log-likelihood.
        :log_likelihood, :double,
      )
    end

    # What to forecast. Each output has an entry for each sequence and each step from 1 to the horizon,
    # and may be NULL. Dimensions of extent 1 may be left out.
    class MarkovForecastOutputs < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The state probabilities: sequences x horizon x states.
        :probabilities, :pointer,
        # The mean of each column: sequences x horizon x columns.
        :means, :pointer,
        # The least value of each column at which its distribution function reaches each level:
        # sequences x horizon x columns x levels.
        :quantiles, :pointer,
        # For the quantiles: a vector of probabilities, above 0 and below 1.
        :levels, :pointer,
      )
    end

    class MarkovNetworkSpec < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The columns of the inputs.
        :inputs, :int64,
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
        :layers, :pointer,
        # "cross_entropy" (the default), which puts a softmax after the layers, or "squared_error".
        :loss, :pointer,
        # Draws the weights that `parameters` leaves out.
        :seed, :uint64,
        :parameters, :pointer,
        :parameter_count, :int64,
      )
    end

    # The network owns the strings and arrays here; they live as long as it does.
    class MarkovNetworkInfo < FFI::Struct
      layout(
        :struct_size, :uint64,
        :inputs, :int64,
        :outputs, :int64,
        :layers, :pointer,
        :loss, :pointer,
        # Layer after layer: packed, read-only float64.
        :parameters, :pointer,
        :parameter_count, :int64,
      )
    end

    # A batch that has just been trained on. It is valid during the callback.
    class MarkovTrainBatch < FFI::Struct
      layout(
        :struct_size, :uint64,
        :epoch, :int64,
        # Its number, and how many there will be. Both count through all epochs.
        :batch, :int64,
        :batches, :int64,
        # The mean loss of its rows, before the step that it caused.
        :loss, :double,
        # Since the call began.
        :seconds, :double,
      )
    end

    # Runs on the calling thread, and returns a markov_reply.
    callback :markov_train_callback, [
      :pointer, # user_data
      :pointer, # batch
    ], :int32

    class MarkovTrainOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        # For both callbacks.
        :user_data, :pointer,
        :on_batch, Native.find_type(:markov_train_callback),
        # "adam" (the default), "sgd" or "momentum". Each call starts its memory afresh.
        :optimiser, :pointer,
        # The default is 0.001 for "adam", and otherwise 0.01.
        :learning_rate, :double,
        # How much of their mean gradient "momentum" and "adam" keep. The default is 0.9.
        :momentum, :double,
        # The default is 10.
        :epochs, :int64,
        # The rows in a batch or, with a recurrent layer, the sequences. The default is 128.
        :batch_size, :int64,
        # With a recurrent layer, cuts the sequences into pieces of at most so many steps, which count
        # as sequences. The default is to leave them whole.
        :span, :int64,
        # Shuffles every epoch.
        :seed, :uint64,
        # Non-zero takes the rows in their own order instead.
        :keep_order, :int32,
        # How far a batch moves the running statistics towards its own. The default is 0.1.
        :running_rate, :double,
      )
    end

    class MarkovTrainReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The batches that were trained on.
        :batches, :int64,
        # The mean loss over the last epoch's batches, or as many of them as ran.
        :loss, :double,
        :seconds, :double,
        # Non-zero if a callback stopped it.
        :stopped, :int32,
      )
    end

    class MarkovHybridOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        # Optional: how each round trains the network. Its callbacks serve the whole call, and batches
        # and epochs count on through the rounds.
        :training, :pointer,
        # The earlier and the later rows that the network reads with each row.
        :before, :int64,
        :after, :int64,
        # If some rows have no label, the rounds that follow the first, and train on all rows with the
        # smoother's posteriors as targets. The default is 3, and a negative value is none. Before such
        # rounds, an epoch of the first may pass over a few labelled rows several times.
        :rounds, :int64,
        # Optional: N x N and N, which are then held fixed instead of estimated.
        :transitions, :pointer,
        :initial, :pointer,
      )
    end

    # Both compute (x - mean) / sqrt(variance + epsilon) * scale + shift, with a scale and a shift for
    # each of C channels. The input has rank 2 or more. No value may be beyond 1e140, or 1e38 in
    # float32. Sums are taken in float64, and the rest in float32 only if the engine asks for that and
    # the input is float32.
    class MarkovNormOptions < FFI::Struct
      layout(
        :struct_size, :uint64,
        :progress, Native.find_type(:markov_progress_callback),
        :user_data, :pointer,
        # Each C. The defaults are ones and zeros.
        :scale, :pointer,
        :shift, :pointer,
        # The default is 1e-5.
        :epsilon, :double,
        # The rest is for batch normalisation alone. Zero means that the channels are the last
        # dimension; otherwise they are the second, and those after it are the spatial extent.
        :channels_first, :int32,
        # Non-zero takes each channel's mean and variance from the input, and zero the running ones.
        :training, :int32,
        # Each C, and optional when training. markov_batch_norm() then moves them, in place, towards
        # the input's mean and unbiased variance.
        :running_mean, :pointer,
        :running_variance, :pointer,
        # How far they then move. The default is 0.1.
        :running_rate, :double,
        # Optional, when training: markov_batch_norm() writes the C means and variances it used.
        :batch_mean, :pointer,
        :batch_variance, :pointer,
      )
    end

    # Where the derivatives go. Each is optional, and has the shape of what it is taken by.
    class MarkovNormGradients < FFI::Struct
      layout(
        :struct_size, :uint64,
        :input, :pointer,
        :scale, :pointer,
        :shift, :pointer,
      )
    end

    class MarkovNormReport < FFI::Struct
      layout(
        :struct_size, :uint64,
        # The time of the arithmetic, without the checks and the copies to and from the device.
        :seconds, :double,
      )
    end

    # The message of this thread's latest failed call. Valid until its next failed call.
    attach_function :markov_last_error, [
    ], :string

    # The library's version, as "major.minor.patch".
    attach_function :markov_version, [
    ], :string

    # A NULL `transport` makes the executor of a single process.
    attach_function :markov_executor_create, [
      :pointer, # transport
      :pointer, # executor
    ], :int, blocking: true

    attach_function :markov_executor_destroy, [
      :pointer, # executor
    ], :void

    attach_function :markov_executor_describe, [
      :pointer, # executor
      :pointer, # info
    ], :int, blocking: true

    # Shares the outcome of the caller's own work. It succeeds if `status` is MARKOV_OK on every rank,
    # and otherwise fails on all with the status and `message` of the lowest rank where it is not.
    attach_function :markov_executor_agree, [
      :pointer, # executor
      :int32, # status
      :string, # message
    ], :int, blocking: true

    attach_function :markov_executor_max, [
      :pointer, # executor
      :pointer, # values
      :pointer, # result
    ], :int, blocking: true

    attach_function :markov_executor_sum, [
      :pointer, # executor
      :pointer, # values
      :pointer, # result
    ], :int, blocking: true

    attach_function :markov_executor_log_sum_exp, [
      :pointer, # executor
      :pointer, # values
      :pointer, # result
    ], :int, blocking: true

    # Here `result` is this rank's part of the running totals. It may be the memory of `values`.
    attach_function :markov_executor_cumulative_sum, [
      :pointer, # executor
      :pointer, # values
      :pointer, # result
    ], :int, blocking: true

    # Copies the root's `values` over those of the other ranks, which have its type and shape.
    attach_function :markov_executor_broadcast, [
      :pointer, # executor
      :int32, # root
      :pointer, # values
    ], :int, blocking: true

    # Brings all the items, in the order of the ranks, to `root` alone; or if that is -1, to every
    # rank.
    attach_function :markov_executor_gather, [
      :pointer, # executor
      :int32, # root
      :pointer, # values
      :pointer, # lengths
      :pointer, # items
    ], :int, blocking: true

    # Repeats each item as often as `copies` says, and shares the T copies out in order: of R ranks,
    # rank r gets those from floor(r T / R) up to floor((r + 1) T / R). No rank holds more than its own
    # items and its share.
    attach_function :markov_executor_redistribute, [
      :pointer, # executor
      :pointer, # values
      :pointer, # lengths
      :pointer, # copies
      :pointer, # items
    ], :int, blocking: true

    attach_function :markov_items_describe, [
      :pointer, # items
      :pointer, # info
    ], :int, blocking: true

    attach_function :markov_items_destroy, [
      :pointer, # items
    ], :void

    # Counts the devices: the CPU, then each OpenCL device. With no OpenCL driver the count is 1.
    attach_function :markov_device_count, [
      :pointer, # count
    ], :int, blocking: true

    # Describes device `index`. Index 0 is the CPU; OpenCL devices follow, the strongest first.
    attach_function :markov_device_describe, [
      :int64, # index
      :pointer, # info
    ], :int, blocking: true

    attach_function :markov_engine_create, [
      :pointer, # options
      :pointer, # engine
    ], :int, blocking: true

    attach_function :markov_engine_destroy, [
      :pointer, # engine
    ], :void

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
    attach_function :markov_engine_set, [
      :pointer, # engine
      :string, # name
      :string, # value
    ], :int, blocking: true

    # The bytes of OpenCL device memory that the engine and its children hold now.
    attach_function :markov_engine_device_memory, [
      :pointer, # engine
      :pointer, # bytes
    ], :int, blocking: true

    # Runs a bootstrap filter with systematic resampling, in float64, over one sequence: a vector, or a
    # matrix with a row for each step, in which NaN is missing. A step at which every particle is
    # impossible is refused. One seed gives the same particles on any number of ranks and threads.
    attach_function :markov_particle_filter, [
      :pointer, # engine
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # outputs
      :pointer, # particle_report
      :pointer, # report
    ], :int, blocking: true

    # Makes a chain from a square matrix whose row i holds the probabilities of leaving state i.
    attach_function :markov_chain_create, [
      :pointer, # engine
      :pointer, # transitions
      :pointer, # options
      :pointer, # chain
    ], :int, blocking: true

    # Makes a sparse chain from compressed sparse rows. `starts` holds each row's first entry and then
    # the number of entries; `targets` and `values` hold each entry's column and probability. A row's
    # entries may come in any order, and repeated ones add up.
    attach_function :markov_chain_from_rows, [
      :pointer, # engine
      :pointer, # starts
      :pointer, # targets
      :pointer, # values
      :pointer, # options
      :pointer, # chain
    ], :int, blocking: true

    # Makes a sparse chain that leaves a state along each edge in proportion to the edge's weight.
    # NULL `weights` are all 1, and repeated edges add up. If `states` is 0, it is the number of
    # names, or without names one more than the highest state on an edge.
    attach_function :markov_chain_from_edges, [
      :pointer, # engine
      :int64, # states
      :pointer, # sources
      :pointer, # targets
      :pointer, # weights
      :pointer, # options
      :pointer, # chain
    ], :int, blocking: true

    attach_function :markov_chain_destroy, [
      :pointer, # chain
    ], :void

    attach_function :markov_chain_describe, [
      :pointer, # chain
      :pointer, # info
    ], :int, blocking: true

    # Finds the state with a name.
    attach_function :markov_chain_find, [
      :pointer, # chain
      :string, # name
      :pointer, # state
    ], :int, blocking: true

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
    attach_function :markov_chain_get, [
      :pointer, # chain
      :string, # name
      :pointer, # values
    ], :int, blocking: true

    # Advances `start` by exactly `steps` transitions. `start` is one vector, or a matrix with a vector
    # in each row, of non-negative weights; each keeps its total. `result` has the same shape and may
    # be the same memory.
    attach_function :markov_step, [
      :pointer, # chain
      :pointer, # start
      :int64, # steps
      :pointer, # options
      :pointer, # result
      :pointer, # report
    ], :int, blocking: true

    # Finds the long-run (time-average) distribution from `start`, which is the limit whenever there is
    # one. `start` holds non-negative weights, whose total the result keeps; NULL means the uniform
    # distribution.
    attach_function :markov_converge, [
      :pointer, # chain
      :pointer, # start
      :pointer, # options
      :pointer, # distribution
      :pointer, # converge_report
      :pointer, # report
    ], :int, blocking: true

    attach_function :markov_data_create, [
      :pointer, # engine
      :pointer, # observations
      :pointer, # data
    ], :int, blocking: true

    attach_function :markov_data_destroy, [
      :pointer, # data
    ], :void

    attach_function :markov_data_describe, [
      :pointer, # data
      :pointer, # info
    ], :int, blocking: true

    # Gives each state's communicating class, its markov_state_kind, and its period, which is 0 if it
    # cannot return to itself. Each output is a vector of N, or NULL. The closed classes are numbered
    # first and then the others, both in the order of their lowest states.
    attach_function :markov_classify, [
      :pointer, # chain
      :pointer, # options
      :pointer, # classes
      :pointer, # kinds
      :pointer, # periods
      :pointer, # structure
    ], :int, blocking: true

    # Finds the stationary distribution of each closed class. No two share a state, so one vector of N
    # holds them all: it sums to 1 over each closed class, and is 0 in transient states.
    attach_function :markov_stationary, [
      :pointer, # chain
      :pointer, # options
      :pointer, # distributions
      :pointer, # converge_report
      :pointer, # report
    ], :int, blocking: true

    # Tests detailed balance in every closed class. A `tolerance` of 0 means 1e-9.
    attach_function :markov_reversibility, [
      :pointer, # chain
      :double, # tolerance
      :pointer, # options
      :pointer, # balance
    ], :int, blocking: true

    # From each state, the probability of ending in each closed class (N x closed classes, numbered as
    # by markov_classify()), and the mean steps until it enters one (N). Either output may be NULL.
    attach_function :markov_absorption, [
      :pointer, # chain
      :pointer, # options
      :pointer, # probabilities
      :pointer, # times
      :pointer, # converge_report
      :pointer, # report
    ], :int, blocking: true

    # From each state, the probability of ever being in one of the states that `targets` lists, and
    # the mean steps until then: 0 in a target, and infinite unless the probability is exactly 1.
    # `avoided`, if not NULL, lists states that end the attempt, which makes the probabilities a
    # committor. Each output is a vector of N, or NULL.
    attach_function :markov_hitting, [
      :pointer, # chain
      :pointer, # targets
      :pointer, # avoided
      :pointer, # options
      :pointer, # probabilities
      :pointer, # times
      :pointer, # converge_report
      :pointer, # report
    ], :int, blocking: true

    # The mean visits to each state from `start`, the start included: infinite in the recurrent states
    # that it can reach. `start` is as for markov_step(), and `visits` has its shape. From the identity
    # matrix, the transient rows and columns are the fundamental matrix.
    attach_function :markov_visits, [
      :pointer, # chain
      :pointer, # start
      :pointer, # options
      :pointer, # visits
      :pointer, # converge_report
      :pointer, # report
    ], :int, blocking: true

    # The mean first-passage times (N x N), from the row's state to the column's: 0 on the diagonal,
    # and infinite where arrival is not certain. They come from elimination.
    attach_function :markov_passage_times, [
      :pointer, # chain
      :pointer, # options
      :pointer, # times
    ], :int, blocking: true

    # The `count` eigenvalues of largest modulus, from 1 to N of them, as a row each of the real and
    # the imaginary part (count x 2). They descend by modulus, then by real part, then by imaginary
    # part. `eigenvalues` may be NULL.
    attach_function :markov_eigenvalues, [
      :pointer, # chain
      :int64, # count
      :pointer, # options
      :pointer, # eigenvalues
      :pointer, # spectrum
      :pointer, # report
    ], :int, blocking: true

    # The fewest steps after which, from every state, the total-variation distance to the stationary
    # distribution is at most `threshold`, where 0 means 0.25. It is infinite if they never are. The
    # call holds powers of the matrix, which are dense even if the chain is not.
    attach_function :markov_mixing_time, [
      :pointer, # chain
      :double, # threshold
      :pointer, # options
      :pointer, # steps
      :pointer, # report
    ], :int, blocking: true

    # Estimates a chain from sequences of states, in one column. No transition is counted across
    # sequences, or from or to a missing value. If `states` is 0, it is the number of names, or without
    # names one more than the highest state seen. markov_chain_get() gives the counts and intervals.
    attach_function :markov_chain_estimate, [
      :pointer, # engine
      :pointer, # observations
      :int64, # states
      :pointer, # options
      :pointer, # chain
      :pointer, # estimate_report
    ], :int, blocking: true

    # Fills `paths` with states: a row for each path, or a vector for one. A path begins with its first
    # state, and depends on the seed and its row but not on the shape, the threads or the device.
    attach_function :markov_simulate, [
      :pointer, # chain
      :pointer, # options
      :pointer, # paths
    ], :int, blocking: true

    # Finds a markov_quantity at each value. A value affects only its own result, which is NaN only if
    # the value is.
    attach_function :markov_distribution_evaluate, [
      :pointer, # engine
      :pointer, # distribution
      :int32, # quantity
      :pointer, # values
      :pointer, # options
      :pointer, # results
    ], :int, blocking: true

    # Fills `draws`, which may hold integers if the family gives counts. Each draw depends only on the
    # seed, its parameters and its position in C order.
    attach_function :markov_distribution_sample, [
      :pointer, # engine
      :pointer, # distribution
      :uint64, # seed
      :pointer, # options
      :pointer, # draws
    ], :int, blocking: true

    attach_function :markov_model_create, [
      :pointer, # engine
      :pointer, # spec
      :pointer, # model
    ], :int, blocking: true

    attach_function :markov_model_destroy, [
      :pointer, # model
    ], :void

    attach_function :markov_model_describe, [
      :pointer, # model
      :pointer, # info
    ], :int, blocking: true

    # Copies the parameter `name` into `values`, whose dimensions of extent 1 may be left out. Only
    # "transition_starts" and "transition_targets" may be copied into integers.
    attach_function :markov_model_get, [
      :pointer, # model
      :string, # name
      :pointer, # values
    ], :int, blocking: true

    # Makes a new model like `model`, with `count` parameters replaced. In a sparse model, a vector of
    # "transitions" replaces the entries' values, and a matrix makes the new model dense.
    attach_function :markov_model_set, [
      :pointer, # model
      :pointer, # parameters
      :int64, # count
      :pointer, # changed
    ], :int, blocking: true

    # Writes the model as JSON. The file is replaced whole or not at all.
    attach_function :markov_model_save, [
      :pointer, # model
      :string, # path
    ], :int, blocking: true

    attach_function :markov_model_load, [
      :pointer, # engine
      :string, # path
      :pointer, # model
    ], :int, blocking: true

    # Gives the text that markov_model_save() writes. The model owns it.
    attach_function :markov_model_to_json, [
      :pointer, # model
      :pointer, # json
    ], :int, blocking: true

    attach_function :markov_model_from_json, [
      :pointer, # engine
      :string, # json
      :pointer, # model
    ], :int, blocking: true

    # Gives the log-likelihood summed over sequences. Of the outputs, any may be NULL.
    attach_function :markov_score, [
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # A collective markov_score(). Each rank gives the same model and its own sequences, of which it
    # may have none. The total is that of all ranks, and the other outputs are this rank's.
    attach_function :markov_executor_score, [
      :pointer, # executor
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # Gives each step's state probabilities (rows x states) given the observations up to it.
    attach_function :markov_filter, [
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # probabilities
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # Gives each step's state probabilities (rows x states) given its whole sequence.
    attach_function :markov_smooth, [
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # probabilities
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # Gives the most probable state path (a vector with an entry for each row) and its joint
    # log-probability with the observations. Computed ties go to the lowest state. The path's type must
    # be signed, for the -1 of an impossible sequence.
    attach_function :markov_viterbi, [
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # path
      :pointer, # log_probability
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # Draws observations (rows x columns, or a vector for one column) and their states (a vector).
    # One output may be NULL, and `values` must be for "network" and the two likelihood families.
    # Counts and symbols may go to an integer array. A seed gives the same draws on every device.
    attach_function :markov_sample, [
      :pointer, # model
      :pointer, # options
      :pointer, # values
      :pointer, # states
    ], :int, blocking: true

    # Fits a model by Baum-Welch. By default it tries many starts and carries the best to convergence,
    # then orders the states: by the first column's mean or rate, or by the mean symbol, unless priors
    # or known states tell them apart. `states` may be 0 where `start`, a likelihood family or known
    # states settle it. An impossible sequence is refused.
    attach_function :markov_fit, [
      :pointer, # engine
      :pointer, # observations
      :int64, # states
      :pointer, # options
      :pointer, # model
      :pointer, # fit_report
      :pointer, # report
    ], :int, blocking: true

    # Gives the `count` most probable paths of each sequence, the best first. Row p of `paths` (count x
    # rows, of a signed type) holds path p of every sequence, and row p of `log_probabilities` (count x
    # sequences) their joint log-probabilities with the observations. Where a sequence has fewer
    # possible paths, the rest are -1 and -inf.
    #
    # Row 0, `log_probability` and `each` are those of markov_viterbi() in float64. Later paths with
    # equal log-probabilities are in order of their last state, then of the one before, and so on.
    attach_function :markov_best_paths, [
      :pointer, # model
      :pointer, # observations
      :int64, # count
      :pointer, # options
      :pointer, # paths
      :pointer, # log_probabilities
      :pointer, # log_probability
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # Draws `count` independent paths, given the observations, into the rows of `paths` (count x rows,
    # of a signed type). A larger count only adds rows. It runs in float64, and treats an impossible
    # sequence as markov_viterbi() does.
    attach_function :markov_sample_paths, [
      :pointer, # model
      :pointer, # observations
      :int64, # count
      :uint64, # seed
      :pointer, # options
      :pointer, # paths
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # Gives the expected number of times that each transition was taken, summed over the sequences.
    # `counts` has the shape of the parameter "transitions". An impossible sequence leaves no sum, so
    # it is always refused, before anything is written.
    attach_function :markov_transition_counts, [
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # counts
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # Gives the derivative of the log-likelihood by each row's log-density in each state (rows x
    # states), which equals the smoothed probability. It is 0 where a state is impossible, and
    # throughout an impossible sequence, which scores -inf and is no error.
    attach_function :markov_emission_gradient, [
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # gradient
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # Gives the standard errors of a model that was fitted to the observations, from the observed
    # information. `errors` is a vector with an element for each entry of each parameter, in the order
    # of markov_model_describe(). `kinds`, which may be NULL, is a vector of integers that takes
    # the markov_entry_kind of each. P free parameters take about P^2 scoring passes, in float64, and
    # more than 200 are refused.
    attach_function :markov_standard_errors, [
      :pointer, # model
      :pointer, # observations
      :pointer, # options
      :pointer, # errors
      :pointer, # kinds
      :pointer, # error_report
      :pointer, # report
    ], :int, blocking: true

    # Runs markov_fit() for each number of states from `least` to `most`, and returns the model with
    # the lowest BIC; of equals, the smallest. A fit in which every start collapsed is chosen only if
    # all are so. `candidates` is NULL, or an array of most - least + 1 reports, each with its
    # `struct_size` set. `report` is that of the chosen fit. There can be no `options.start` and no
    # checkpoint. It works down from `most`; if it is stopped, it chooses among the fits that it has,
    # and the other candidates have `stopped` set, no starts and a log-likelihood of NaN.
    attach_function :markov_choose_states, [
      :pointer, # engine
      :pointer, # observations
      :int64, # least
      :int64, # most
      :pointer, # options
      :pointer, # model
      :pointer, # candidates
      :pointer, # report
    ], :int, blocking: true

    attach_function :markov_stream_create, [
      :pointer, # model
      :pointer, # options
      :pointer, # stream
    ], :int, blocking: true

    attach_function :markov_stream_destroy, [
      :pointer, # stream
    ], :void

    # Adds one observation, in which NaN is missing. One that the model gives probability zero is
    # refused with MARKOV_ERROR_IMPOSSIBLE.
    attach_function :markov_stream_push, [
      :pointer, # stream
      :pointer, # values
      :int64, # columns
    ], :int, blocking: true

    # Adds all the rows of one sequence or, if it fails or is cancelled, none.
    attach_function :markov_stream_push_block, [
      :pointer, # stream
      :pointer, # observations
      :pointer, # options
    ], :int, blocking: true

    attach_function :markov_stream_describe, [
      :pointer, # stream
      :pointer, # info
    ], :int, blocking: true

    # Gives the latest step's state probabilities. There must have been a step.
    attach_function :markov_stream_filtered, [
      :pointer, # stream
      :pointer, # probabilities
    ], :int, blocking: true

    # Gives the state probabilities of the step that is `lag` before the latest, given all so far.
    # `lag` must be at most the stream's, and less than its steps. The time is in proportion to it.
    attach_function :markov_stream_smoothed, [
      :pointer, # stream
      :int64, # lag
      :pointer, # probabilities
    ], :int, blocking: true

    # Writes the stream's state as JSON. The file is replaced whole or not at all.
    attach_function :markov_stream_save, [
      :pointer, # stream
      :string, # path
    ], :int, blocking: true

    # Resumes a saved stream, bit for bit. Any model but the one that it ran on is refused.
    attach_function :markov_stream_load, [
      :pointer, # model
      :string, # path
      :pointer, # stream
    ], :int, blocking: true

    # Gives the text that markov_stream_save() writes. Valid until this thread next calls this.
    attach_function :markov_stream_to_json, [
      :pointer, # stream
      :pointer, # json
    ], :int, blocking: true

    attach_function :markov_stream_from_json, [
      :pointer, # model
      :string, # json
      :pointer, # stream
    ], :int, blocking: true

    # Forecasts from the end of each sequence; step 1 of an empty one has the initial distribution.
    # Means or quantiles that the model cannot give exactly are refused with MARKOV_ERROR_UNSUPPORTED.
    # The other results are those of markov_filter().
    attach_function :markov_forecast, [
      :pointer, # model
      :pointer, # observations
      :int64, # horizon
      :pointer, # options
      :pointer, # outputs
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    # The same from the end of a stream, which counts as one sequence.
    attach_function :markov_stream_forecast, [
      :pointer, # stream
      :int64, # horizon
      :pointer, # options
      :pointer, # outputs
    ], :int, blocking: true

    # Gives each value's pseudo-residual (rows x columns): the standard normal quantile of its
    # conditional distribution function or, for a discrete value, of the middle of that function's
    # jump. A missing value gives NaN. `kind` is a markov_residual_kind. The other results are those of
    # markov_filter().
    attach_function :markov_residuals, [
      :pointer, # model
      :pointer, # observations
      :int32, # kind
      :pointer, # options
      :pointer, # residuals
      :pointer, # log_likelihood
      :pointer, # each
      :pointer, # report
    ], :int, blocking: true

    attach_function :markov_network_create, [
      :pointer, # engine
      :pointer, # spec
      :pointer, # network
    ], :int, blocking: true

    attach_function :markov_network_destroy, [
      :pointer, # network
    ], :void

    attach_function :markov_network_describe, [
      :pointer, # network
      :pointer, # info
    ], :int, blocking: true

    # Fills `outputs`, rows x outputs: probabilities under "cross_entropy", and otherwise the last
    # layer's values. Here and in the next two calls, "batch_norm" uses its running statistics.
    attach_function :markov_network_predict, [
      :pointer, # network
      :pointer, # inputs
      :pointer, # options
      :pointer, # outputs
      :pointer, # report
    ], :int, blocking: true

    # The mean loss of the rows that have a target.
    #
    # Under "cross_entropy", `targets` is a vector of classes with -1 or NaN for none, or rows x
    # outputs of probabilities. Under "squared_error" it is rows x outputs, and a row's loss is the
    # mean of its squared differences. A row of NaN is no target.
    attach_function :markov_network_loss, [
      :pointer, # network
      :pointer, # inputs
      :pointer, # targets
      :pointer, # options
      :pointer, # loss
      :pointer, # report
    ], :int, blocking: true

    # Fills `gradient`, rows x inputs, with the derivatives of the sum of the rows' losses.
    attach_function :markov_network_input_gradient, [
      :pointer, # network
      :pointer, # inputs
      :pointer, # targets
      :pointer, # options
      :pointer, # gradient
      :pointer, # report
    ], :int, blocking: true

    # Makes a new network by minibatch descent from `network`, with `targets` as in
    # markov_network_loss(). A loss or a weight that ceases to be finite is refused.
    attach_function :markov_network_train, [
      :pointer, # network
      :pointer, # inputs
      :pointer, # targets
      :pointer, # options
      :pointer, # trained
      :pointer, # train_report
      :pointer, # report
    ], :int, blocking: true

    # Writes a model file of the kind "network". The file is replaced whole or not at all.
    attach_function :markov_network_save, [
      :pointer, # network
      :string, # path
    ], :int, blocking: true

    attach_function :markov_network_load, [
      :pointer, # engine
      :string, # path
      :pointer, # network
    ], :int, blocking: true

    # Gives the text that markov_network_save() writes. The network owns it.
    attach_function :markov_network_to_json, [
      :pointer, # network
      :pointer, # json
    ], :int, blocking: true

    attach_function :markov_network_from_json, [
      :pointer, # engine
      :string, # json
      :pointer, # network
    ], :int, blocking: true

    # Makes a model of the family "network" from observations with `labels`, in which every state must
    # occur. Training starts from `network`, which has the loss "cross_entropy", no recurrent layer, an
    # output for each state, and an input for each column of each row of the window.
    attach_function :markov_fit_hybrid, [
      :pointer, # network
      :pointer, # observations
      :pointer, # options
      :pointer, # model
      :pointer, # train_report
      :pointer, # report
    ], :int, blocking: true

    # Gives the network in a model of the family "network".
    attach_function :markov_model_network, [
      :pointer, # model
      :pointer, # network
    ], :int, blocking: true

    # Normalises each channel over all other dimensions. `output` may be `input`.
    attach_function :markov_batch_norm, [
      :pointer, # engine
      :pointer, # input
      :pointer, # options
      :pointer, # output
      :pointer, # norm_report
      :pointer, # report
    ], :int, blocking: true

    # Carries the derivatives by the output back, for the same input and options.
    attach_function :markov_batch_norm_backward, [
      :pointer, # engine
      :pointer, # input
      :pointer, # output_gradient
      :pointer, # options
      :pointer, # gradients
      :pointer, # norm_report
      :pointer, # report
    ], :int, blocking: true

    # Normalises over the last dimension, which holds the channels. `output` may be `input`.
    attach_function :markov_layer_norm, [
      :pointer, # engine
      :pointer, # input
      :pointer, # options
      :pointer, # output
      :pointer, # norm_report
      :pointer, # report
    ], :int, blocking: true

    attach_function :markov_layer_norm_backward, [
      :pointer, # engine
      :pointer, # input
      :pointer, # output_gradient
      :pointer, # options
      :pointer, # gradients
      :pointer, # norm_report
      :pointer, # report
    ], :int, blocking: true
  end
  private_constant :Native
end
