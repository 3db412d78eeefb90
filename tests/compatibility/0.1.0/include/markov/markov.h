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
 * - Chains, models, networks and data are immutable. Every handle may be shared between threads,
 *   and each keeps its engine alive, so handles may be destroyed in any order. Destroying NULL does
 *   nothing.
 * - Strings are UTF-8.
 */
#ifndef MARKOV_MARKOV_H
#define MARKOV_MARKOV_H

#include <markov/analysis.h>
#include <markov/assessment.h>
#include <markov/base.h>
#include <markov/chain.h>
#include <markov/data.h>
#include <markov/distribution.h>
#include <markov/engine.h>
#include <markov/estimate.h>
#include <markov/executor.h>
#include <markov/fit.h>
#include <markov/forecast.h>
#include <markov/inference.h>
#include <markov/model.h>
#include <markov/network.h>
#include <markov/norm.h>
#include <markov/particles.h>
#include <markov/posterior.h>
#include <markov/stream.h>

#endif
