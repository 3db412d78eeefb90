// The one interface file of every binding. scripts/generate-bindings reads it.
%module markov

%include "markov/markov.h"
