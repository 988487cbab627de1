description: a
timezone: "UTC
sink: {type: stdout}
