// The progress bar. It shows only on a terminal, and only once a command has run for a while.
// Whatever else writes there clears it first.
#pragma once

#include <markov/markov.h>

#include <string_view>

namespace markov::cli {

/// Redraws the bar if that is due. For the main thread; it reads the clock, so do not call it for
/// every row.
void show_progress(std::string_view task, double fraction, std::string_view detail = "");

void clear_progress();

/// A markov_progress_callback whose user data is the task's name. After a deferred Ctrl-C it asks
/// the call to stop.
int32_t follow_progress(void *task, const markov_progress *progress);

/// Default options that show a call's progress under a name, which must outlive the call.
template <class Options = markov_call_options>
Options with_progress(const char *task) {
    Options options{};
    options.struct_size = sizeof options;
    options.progress = follow_progress;
    options.user_data = const_cast<char *>(task);
    return options;
}

} // namespace markov::cli
