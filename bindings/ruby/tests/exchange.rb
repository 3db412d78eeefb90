# frozen_string_literal: true

# Ruby's side of bindings/tests/exchange.py.
require 'libmarkov'
require_relative 'nile'

LAYERS = 'batch_norm,dense:4,tanh,dense:2'
TRAINING = { learning_rate: 0.01, epochs: 20, batch_size: 25, seed: 2 }.freeze
ERAS = (([0] * 28) + ([1] * 72)).freeze

case ARGV
in ['--save', folder]
  Markov::Model.fit(NILE, states: 2).model.save("#{folder}/model.json")
  single, pair = [1, 2].map { Markov::Network.new(LAYERS, inputs: _1, seed: 1) }
  pair.fit_hybrid(NILE, labels: ERAS, before: 1, **TRAINING).model.save("#{folder}/hybrid.json")
  single.train(NILE, ERAS, **TRAINING).network.save("#{folder}/network.json")
in ['--load', folder]
  %w[model hybrid].each do |name|
    puts Markov::Model.load("#{folder}/#{name}.json").score(NILE).log_likelihood
  end
  puts Markov::Network.load("#{folder}/network.json").predict(NILE).outputs
else abort 'Usage: test BUILD_DIR [--save FOLDER | --load FOLDER]'
end
