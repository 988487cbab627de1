schedule: "0 9 * * *"
valid: {until: 2026-12-31}
timezone: Asia/Shanghai
sink: {type: stdout}
alert: {type: stdout}
