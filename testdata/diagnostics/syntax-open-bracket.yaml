description: a
retry: [5s, 20s
timezone: UTC
sink: {type: stdout}
