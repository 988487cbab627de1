schedule: every 1h
windows: {between: "09:00-10:00", schedule: every 5m}
timezone: Asia/Shanghai
sink: {type: stdout}
alert: {type: stdout}
