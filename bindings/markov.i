// The one interface file of every binding. scripts/generate-bindings reads it.
%module markov

#ifdef SWIGCSHARP
%include "csharp/csharp.i"
#endif

// The parts of markov/markov.h, each after those that it includes.
%include "markov/base.h"
%include "markov/executor.h"
%include "markov/engine.h"
%include "markov/particles.h"
%include "markov/chain.h"
%include "markov/data.h"
%include "markov/analysis.h"
%include "markov/estimate.h"
%include "markov/distribution.h"
%include "markov/model.h"
%include "markov/inference.h"
%include "markov/fit.h"
%include "markov/posterior.h"
%include "markov/assessment.h"
%include "markov/stream.h"
%include "markov/forecast.h"
%include "markov/network.h"
%include "markov/norm.h"
