timezone: UTC
schedule: */5 * * * *
sink: {type: stdout}
