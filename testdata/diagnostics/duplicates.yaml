source: [{type: file, path: a}, {type: file, path: b}]
sink:
  - {type: stdout}
  - {type: stdout}
sink: {type: stdout}
