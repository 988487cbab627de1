schedule: ["0 9 * * *", "0 0 9 * * 1"]
sink: {type: stdout}
