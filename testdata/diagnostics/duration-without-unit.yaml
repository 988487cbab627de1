timeout: 30
retry: [5s, 20]
sink: {type: stdout}
