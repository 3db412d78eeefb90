#pragma once

#include "model/emission.hpp"

namespace markov {

extern const Family gaussian_family;
extern const Family poisson_family;
extern const Family categorical_family;
extern const Family mixture_family;
extern const Family multinomial_family;
extern const Family regression_family;
extern const Family network_family;
extern const Family likelihood_family;
extern const Family log_likelihood_family;

} // namespace markov
