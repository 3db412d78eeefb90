// What signals do. Unless Ctrl-C is deferred, they end the tool at once.
#pragma once

namespace markov::cli {

/// Also makes a closed pipe end the tool quietly, whatever its parent had chosen.
void handle_signals();

/// From now on the first Ctrl-C is only noted, and a second ends the tool.
void defer_interrupt();
bool was_interrupted();

/// Names the file to remove if a signal ends the tool, or none. The name must stay valid until
/// then.
void remove_on_signal(const char *path);

} // namespace markov::cli
