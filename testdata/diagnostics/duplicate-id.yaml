# copies: 1
id: shared
sink: {type: stdout}
