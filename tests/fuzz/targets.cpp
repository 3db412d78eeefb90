// The table of targets, and libFuzzer's way in. Times are CPU times, which a busy machine leaves
// as they are.
#include "targets.hpp"

#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <utility>

namespace markov::fuzz {
namespace {

constexpr time_t most_seconds_for_input = 5;

void set_alarm(time_t cpu_seconds) {
    const itimerval timer{{}, {cpu_seconds, 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void on_alarm(int) {
    constexpr std::string_view message = "FINDING: the input takes too long\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    std::abort();
}

auto find_target(std::string_view name) {
    using Target = bool (*)(std::string_view);
    constexpr std::array<std::pair<std::string_view, Target>, 8> targets{{
        {"model", read_library_file},
        {"table", read_table},
        {"follow", follow_rows},
        {"fasta", read_fasta},
        {"npy", read_npy},
        {"matrix", read_matrix},
        {"edges", read_edges},
        {"matrix-market", read_matrix_market},
    }};
    for (const auto &[known, target] : targets)
        if (known == name)
            return target;
    std::fputs("MARKOV_FUZZ_TARGET must name a target.\n", stderr);
    std::_Exit(2);
}

} // namespace

void require(bool is_kept, std::string_view promise) {
    if (is_kept)
        return;
    std::fprintf(stderr, "FINDING: expected that %s\n", std::string(promise).c_str());
    std::abort();
}

MemoryFile::MemoryFile(std::string_view content)
    : descriptor_(memfd_create("input", 0)), path_("/proc/self/fd/" + std::to_string(descriptor_)) {
    require(std::cmp_equal(pwrite(descriptor_, content.data(), content.size(), 0), content.size()),
            "a file can be made in memory");
}

MemoryFile::~MemoryFile() {
    close(descriptor_);
}

} // namespace markov::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    using namespace markov::fuzz;
    static const char *const name = std::getenv("MARKOV_FUZZ_TARGET");
    static const char *const seconds = std::getenv("MARKOV_FUZZ_SECONDS");
    static const auto target = find_target(name ? name : "");
    std::signal(SIGPROF, on_alarm);
    set_alarm(most_seconds_for_input);
    const bool is_accepted = target({reinterpret_cast<const char *>(bytes), size});
    set_alarm(0);
    if (seconds == nullptr)
        std::fputs(is_accepted ? "accepted\n" : "refused\n", stderr);
    else if (std::clock() > std::atol(seconds) * CLOCKS_PER_SEC)
        std::raise(SIGUSR1); // libFuzzer then prints its figures and ends.
    return 0;
}
