resources:
  - gateway
  - segmenter
  - combiner
  - decoder-word
  # Delete those that the model lacks.
  - decoder-stem
  - decoder-morpheme
  - decoder-subword
  - decoder-character
  - lm
  - seq2seq
  - pretrained
  - chat
  - recognizer
# components: [../mutual-tls]
# Point each image at your registry:
# images:
#   - { name: tilmach-decoder, newName: registry.example/tilmach-decoder, newTag: "0.3.0" }
