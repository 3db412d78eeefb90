#include "base/process.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <thread>

namespace markov {
namespace {

std::atomic<unsigned> forks{0};

std::string read_processor_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        const auto colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos)
            return line.substr(colon + 2);
    }
    return "CPU";
}

} // namespace

unsigned fork_generation() {
    [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { ++forks; });
    return forks;
}

int usable_cores() {
#ifdef __linux__
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
#endif
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

Index physical_memory_bytes() {
    return Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGE_SIZE);
}

const std::string &processor_name() {
    static const std::string name = read_processor_name();
    return name;
}

} // namespace markov
