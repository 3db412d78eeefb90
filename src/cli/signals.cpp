#include "cli/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace markov::cli {
namespace {

std::atomic<bool> is_deferring = false;
std::atomic<bool> is_interrupted = false;
std::atomic<const char *> unfinished_file = nullptr;

void on_signal(int number) {
    if (number == SIGINT && is_deferring && !is_interrupted.exchange(true))
        return;
    if (const char *path = unfinished_file)
        unlink(path);
    // Dying of the signal tells a shell to end its script too.
    std::signal(number, SIG_DFL);
    std::raise(number);
}

} // namespace

void handle_signals() {
    struct sigaction action = {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        struct sigaction inherited = {};
        sigaction(number, nullptr, &inherited);
        // nohup, and a script's background jobs, ignore some on purpose.
        if (number == SIGPIPE || inherited.sa_handler != SIG_IGN)
            sigaction(number, &action, nullptr);
    }
    // A write past the limit on file sizes then fails as on a full disk, and its draft is removed.
    std::signal(SIGXFSZ, SIG_IGN);
}

void defer_interrupt() {
    // An OpenCL driver may have put handlers of its own in place since the start.
    handle_signals();
    is_deferring = true;
}

bool was_interrupted() {
    return is_interrupted;
}

void remove_on_signal(const char *path) {
    unfinished_file = path;
}

} // namespace markov::cli
