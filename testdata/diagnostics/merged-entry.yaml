prompt: {text: hello}
sink:
  - {use: team, secert: s}
  - taem
