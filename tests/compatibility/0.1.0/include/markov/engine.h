/* Devices and engines. Part of <markov/markov.h>. */
#ifndef MARKOV_ENGINE_H
#define MARKOV_ENGINE_H

#include <markov/executor.h>

#ifdef __cplusplus
extern "C" {
#endif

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
    /**
     * Optional, and read only during the call: shares this machine among its ranks. "auto" and
     * "opencl" then take its GPUs in turn, and the default threads are this rank's share of the
     * cores.
     */
    const markov_executor *executor;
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
 * - "band_states": on OpenCL, the states in each band in which a sparse chain's vector is read.
 * - "warm_up": the steps by which a chunk begins early, at least 1.
 * - "device_memory": the bytes of device memory that one call may use for data and scratch.
 */
MARKOV_API markov_status markov_engine_set(markov_engine *engine, const char *name,
                                           const char *value);

/** The bytes of OpenCL device memory that the engine and its children hold now. */
MARKOV_API markov_status markov_engine_device_memory(const markov_engine *engine, int64_t *bytes);

#ifdef __cplusplus
}
#endif

#endif
