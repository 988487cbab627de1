schedule: "0 9 31 * *"
timezone: Asia/Shanghai
sink: {type: stdout}
alert: {type: stdout}
