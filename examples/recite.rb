# frozen_string_literal: true

# Usage: ruby recite.rb
# Teaches a recurrent network the next character at each place in a text. It then writes the text
# back from the first few, reading its own output as it goes.

require 'libmarkov'

TEXT = 'A chain forgets where it began. A network with a loop remembers where it has been.'
PROMPT = TEXT[0, 3]
ALPHABET = TEXT.chars.uniq.sort

def one_hot(text) = text.chars.map { |char| ALPHABET.map { _1 == char ? 1 : 0 } }

following = TEXT[1..].chars.map { ALPHABET.index(_1) }
untrained = Markov::Network.new("recurrent:48,dense:#{ALPHABET.size}", inputs: ALPHABET.size)

# The text is one sequence, and so one batch. A mean loss below log(2) / characters leaves each of
# them more than half of the probability; a tenth of that is a margin for the step that follows.
enough = Math.log(2) / following.size / 10
inputs = one_hot(TEXT.chop)
trained = untrained.train(inputs, following, epochs: 2000, learning_rate: 0.01) do |batch|
  :stop if batch.loss < enough
end
puts format('Loss %<loss>.4f after %<batches>d passes', trained.to_h)

written = PROMPT.dup
while written.size < TEXT.size
  probabilities = trained.network.predict(one_hot(written)).outputs.last
  written << ALPHABET[probabilities.index(probabilities.max)]
end
puts written
