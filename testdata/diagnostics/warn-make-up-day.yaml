schedule: "0 9 * * 1-5"
calendar: cn
timezone: Asia/Shanghai
sink: {type: stdout}
alert: {type: stdout}
