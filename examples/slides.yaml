# Drives slides through the microphone that the talk is given on: "operator, two slides back".
#   earmark listen --grammar examples/slides.yaml --run "python examples/slides.py"
language: en
intents:
  forward:
    data:
      - sentences:
          - "operator [<show>] next slide"
        slots:
          count: 1
      - sentences:
          - "operator [go] {count} slide[s] (forward|ahead)"
          - "operator [go] forward {count} slide[s]"
  back:
    data:
      - sentences:
          - "operator [<show>] previous slide"
        slots:
          count: 1
      - sentences:
          - "operator [go] {count} slide[s] back"
          - "operator [go] back {count} slide[s]"
  goTo:
    data:
      - sentences:
          - "operator [<show>] slide [number] {number}"
  first:
    data:
      - sentences:
          - "operator [<show>] first slide"
  last:
    data:
      - sentences:
          - "operator [<show>] (last|final) slide"
expansion_rules:
  show: "(go to|show) [the]"
lists:
  count:
    range: {from: 1, to: 10}
  number:
    range: {from: 1, to: 99}
skip_words: [please]
