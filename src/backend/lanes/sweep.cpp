#include "backend/lanes/sweep.hpp"

#include <numeric>

namespace markov {

std::vector<double> guessed_vector(Index states) {
    Random random(0, Purpose::probe, 1);
    std::vector<double> guess(states);
    for (double &weight : guess)
        weight = 1 + random.uniform();
    const double total = std::accumulate(guess.begin(), guess.end(), 0.0);
    for (double &weight : guess)
        weight /= total;
    return guess;
}

} // namespace markov
