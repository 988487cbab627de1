schedule: at 2026-03-01 15:00
timezone: Asia/Shanghai
sink: {type: stdout}
alert: {type: stdout}
