sink: {type: stdout}
