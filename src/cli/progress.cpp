#include "cli/progress.hpp"

#include "cli/signals.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <string>

namespace markov::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds first_delay{500};
constexpr std::chrono::milliseconds redraw_interval{100};
constexpr size_t bar_cells = 20;

const bool is_on_terminal = isatty(STDERR_FILENO) != 0;
Clock::time_point next_drawing = Clock::now() + first_delay;
size_t drawn_width = 0;

bool is_due() {
    return is_on_terminal && Clock::now() >= next_drawing;
}

bool is_in_background() {
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/// A line that reaches the last column wraps, and could then not be drawn over.
size_t usable_width() {
    winsize size{};
    const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (is_known ? size.ws_col : 80) - 1;
}

std::string fit_detail(const markov_progress &progress) {
    std::string detail = progress.round > 0 ? "  round " + std::to_string(progress.round) : "";
    if (std::isnan(progress.log_likelihood))
        return detail;
    std::array<char, 32> figure{};
    std::snprintf(figure.data(), figure.size(), "%.10g", progress.log_likelihood);
    return detail + "  log-likelihood " + figure.data();
}

} // namespace

void show_progress(std::string_view task, double fraction, std::string_view detail) {
    if (!is_due())
        return;
    next_drawing = Clock::now() + redraw_interval;
    if (is_in_background())
        return;
    const auto percent = static_cast<size_t>(100 * std::clamp(fraction, 0.0, 1.0));
    std::string bar(percent * bar_cells / 100, '#');
    bar.resize(bar_cells, '.');
    std::string line = std::string(task) + " [" + bar + "] " + std::to_string(percent) + "%";
    line += detail;
    line.resize(std::min(std::max(line.size(), drawn_width), usable_width()), ' ');
    drawn_width = line.size();
    std::cerr << '\r' + line;
}

void clear_progress() {
    if (drawn_width == 0)
        return;
    // The terminal echoes Ctrl-C as two characters after the bar.
    const size_t width = std::min(drawn_width + 2, usable_width());
    std::cerr << '\r' + std::string(width, ' ') + '\r';
    drawn_width = 0;
}

int32_t follow_progress(void *task, const markov_progress *progress) {
    if (is_due())
        show_progress(was_interrupted() ? "stopping" : static_cast<const char *>(task),
                      progress->fraction, fit_detail(*progress));
    return was_interrupted() ? MARKOV_REPLY_STOP : MARKOV_REPLY_CONTINUE;
}

} // namespace markov::cli
