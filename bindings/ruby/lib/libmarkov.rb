# frozen_string_literal: true

require_relative 'markov/generated'
require_relative 'markov/errors'
require_relative 'markov/enum'
require_relative 'markov/results'
require_relative 'markov/packed'
require_relative 'markov/packing'
require_relative 'markov/nested'
require_relative 'markov/sparse'
require_relative 'markov/handle'
require_relative 'markov/worker'
require_relative 'markov/agreement'
require_relative 'markov/call'
require_relative 'markov/keywords'
require_relative 'markov/limits'
require_relative 'markov/engine'
require_relative 'markov/mpi'
require_relative 'markov/moving'
require_relative 'markov/executor'
require_relative 'markov/states'
require_relative 'markov/chain_source'
require_relative 'markov/chain_arrays'
require_relative 'markov/long_run'
require_relative 'markov/passage'
require_relative 'markov/mixing'
require_relative 'markov/classification'
require_relative 'markov/simulation'
require_relative 'markov/chain'
require_relative 'markov/estimation'
require_relative 'markov/data'
require_relative 'markov/distribution'
require_relative 'markov/observations'
require_relative 'markov/inference'
require_relative 'markov/fitting'
require_relative 'markov/sampling'
require_relative 'markov/description'
require_relative 'markov/storable'
require_relative 'markov/model_parameters'
require_relative 'markov/model_forecasts'
require_relative 'markov/model'
require_relative 'markov/posterior'
require_relative 'markov/standard_errors'
require_relative 'markov/choice'
require_relative 'markov/forecasting'
require_relative 'markov/stream'
require_relative 'markov/particle_models'
require_relative 'markov/particle_filter'
require_relative 'markov/training'
require_relative 'markov/network'
require_relative 'markov/normalisation'

# Markov chains and hidden Markov models on SIMD CPUs and OpenCL devices.
module Markov
  VERSION = Native.markov_version.encode(Encoding::UTF_8).freeze

  # The places where work can run: the CPU, then each OpenCL device, the strongest first.
  def self.devices
    Call.open do |call|
      count = FFI::MemoryPointer.new(:int64)
      call.invoke(:markov_device_count, count)
      Array.new(count.read_int64) do |index|
        info = call.struct(Native::MarkovDeviceInfo)
        call.invoke(:markov_device_describe, index, info)
        Record.read(Device, info)
      end
    end
  end

  # The long run of a damped walk along edges, which are as for Chain.from_edges.
  def self.pagerank(edges, targets = nil, weights = nil, damping: nil, dangling: nil,
                    method: :auto, tolerance: nil, max_steps: nil, **options, &progress)
    chain = Chain.from_edges(edges, targets, weights, damping: damping || 0.85,
                                                      dangling: dangling || :restart, **options)
    limit = chain.converge(method:, tolerance:, max_steps:, &progress)
    PageRank.new(state_names: chain.state_names, **limit.to_h)
  ensure
    chain&.close
  end

  # Runs a bootstrap filter over one sequence, and returns a Filtered. With an `executor`, all ranks
  # give the same arguments, and the particles are shared out among them.
  def self.particle_filter(model, observations, executor: nil, engine: nil, **options, &progress)
    Call.open(progress, executor) do |call|
      ParticleFilter.new(call, model, observations, executor).run(engine, **options)
    end
  end
end
