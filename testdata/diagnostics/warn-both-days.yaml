schedule: "0 9 1 * MON"
timezone: Asia/Shanghai
sink: {type: stdout}
alert: {type: stdout}
