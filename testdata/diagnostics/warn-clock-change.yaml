schedule: "30 2 * * *"
timezone: Europe/Berlin
sink: {type: stdout}
alert: {type: stdout}
