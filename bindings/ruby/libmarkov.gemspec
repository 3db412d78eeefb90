# frozen_string_literal: true

# Build the gem with ./package, which puts the native library beside the Ruby files.
require_relative 'lib/libmarkov'

Gem::Specification.new do |spec|
  spec.name = 'libmarkov'
  spec.version = Markov::VERSION
  spec.summary = 'Markov chains and hidden Markov models on SIMD CPUs and OpenCL devices'
  spec.authors = ['The libmarkov project']
  spec.license = 'MIT'
  spec.platform = Gem::Platform::CURRENT
  spec.files = Dir['lib/**/*.rb', 'sig/*.rbs'] +
               %w[README.md LICENSE NOTICE lib/markov/libmarkov.so]
  spec.required_ruby_version = '>= 3.1'
  spec.add_dependency 'ffi', '~> 1.15'
  spec.metadata['rubygems_mfa_required'] = 'true'
end
